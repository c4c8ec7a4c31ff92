"""Background work that ends with the cog."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar

from .errors import Refusal, Unloaded

log = logging.getLogger("red.aimemory")
T = TypeVar("T")


class Tasks:
    """Runs background work, and cancels what is left when the cog unloads."""

    def __init__(self) -> None:
        self._running: set[asyncio.Task[Any]] = set()
        self.closed = False

    def spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._finished)
        if self.closed:
            task.cancel()
        return task

    async def run(self, work: Callable[[], Awaitable[T]]) -> T:
        """Awaits work for a caller that outlives the cog. If the cog unloads, raises `Unloaded`."""

        async def caught() -> T | Refusal:  # background work that raises is logged as a fault
            try:
                return await work()
            except Refusal as refusal:
                return refusal

        task = self.spawn(caught())
        await asyncio.gather(task, return_exceptions=True)
        result = Unloaded() if task.cancelled() else task.result()
        if isinstance(result, Refusal):
            raise result
        return result

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self._running.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log.error("Background work failed", exc_info=error)

    async def close(self) -> None:
        self.closed = True
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)
