"""How much is read, and for how long."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable
from typing import TypeVar

from ...base.unread import Unread, Unreadable

MB = 1 << 20
MOST_BYTES = 100 * MB  # a source's files together, packed or unpacked
MOST_WORD_BYTES = 20 * MB  # unpacked, without its pictures
MOST_MARKUP_BYTES = 10 * MB  # one file that is neither PDF nor Word
MOST_DOWNLOAD_BYTES = 25 * MB
MOST_TEXT_BYTES = 20 * MB
MOST_FILES = 5_000
MOST_ZIP_ENTRIES = 50_000
MOST_PDF_PAGES = 3_000
MOST_SITE_PAGES = 500
SOURCE_SECONDS = 600
FILE_SECONDS = 300
FETCH_SECONDS = 30
QUESTION_SECONDS = 15  # someone is waiting for an answer

_T = TypeVar("_T")


def check_size(size: int, most: int, cause: Unread = Unread.TOO_BIG) -> None:
    if size > most:
        raise Unreadable(cause, megabytes(most))


def check_count(count: int, most: int, cause: Unread) -> None:
    if count > most:
        raise Unreadable(cause, f"{most:,}")


def megabytes(size: int) -> str:
    return f"{size // MB} MB"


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
