"""Bounds how long reading may take."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable
from typing import TypeVar

from ...base.unread import Unread, Unreadable

_T = TypeVar("_T")


class TimeLimit:
    """The time that is left for one source, file or page."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._end = time.monotonic() + seconds

    @property
    def left(self) -> float:
        return max(self._end - time.monotonic(), 0)

    def check(self) -> None:
        if not self.left:
            raise self.exceeded()

    def exceeded(self) -> Unreadable:
        return Unreadable(Unread.TOO_SLOW, str(self._seconds))

    async def run(self, work: Callable[[], _T]) -> _T:
        """In a thread, which is not waited for past the limit."""
        try:
            return await asyncio.wait_for(asyncio.to_thread(work), self.left)
        except asyncio.TimeoutError:
            raise self.exceeded() from None
