"""Changes to stored data: each runs to its end, and none starts once the cog is unloaded."""

from __future__ import annotations

import asyncio
import functools
import logging
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, ParamSpec, TypeVar

from ..base.errors import Refusal, Unloaded

log = logging.getLogger("red.aimemory.storage")
T = TypeVar("T")
P = ParamSpec("P")


class _Changes:
    def __init__(self) -> None:
        self.running: set[asyncio.Task[Any]] = set()
        self.closed = False

    def refuse_if_closed(self) -> None:
        # A change under way may still start the changes that it is made of.
        if self.closed and asyncio.current_task() not in self.running:
            raise Unloaded

    def start(self, change: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(change)
        self.running.add(task)
        task.add_done_callback(self.running.discard)
        return task


_changes = _Changes()


def _log_unheard(task: asyncio.Task[Any]) -> None:
    error = None if task.cancelled() else task.exception()
    if error and not isinstance(error, Refusal):
        log.error("A change failed after its caller had left", exc_info=error)


def unattended(change: Coroutine[Any, Any, object]) -> None:
    """Start a change that only `drain` waits for."""
    _changes.start(change).add_done_callback(_log_unheard)


def uninterrupted(change: Callable[P, Coroutine[Any, Any, T]]) -> Callable[P, Awaitable[T]]:
    """Let a change finish even if its caller is cancelled. Raises `Unloaded` after `close`.

    A cancelled write would release the driver's lock while its thread still runs.
    """
    # Bound here: Red may run this module again in place, and old objects must stay closed.
    changes = _changes

    @functools.wraps(change)
    async def shielded(*args: P.args, **kwargs: P.kwargs) -> T:
        changes.refuse_if_closed()
        task = changes.start(change(*args, **kwargs))
        try:
            return await asyncio.shield(task)
        except asyncio.CancelledError:
            task.add_done_callback(_log_unheard)
            raise

    return shielded


def refuse_if_closed() -> None:
    _changes.refuse_if_closed()


def allow() -> None:
    """Undo `close`, for a cog that is added again without being imported again."""
    _changes.closed = False


async def drain() -> None:
    """Wait for the changes under way."""
    while _changes.running:
        await asyncio.wait(_changes.running)


async def close() -> None:
    """Let the changes under way end and refuse all others, so a reloaded cog reads the last."""
    _changes.closed = True
    await drain()
