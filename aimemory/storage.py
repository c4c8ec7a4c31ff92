"""Versioned documents in Red's Config, written whole or not at all.

The JSON backend rewrites a Config's whole file on every write, so each name here is a Config,
and so a file, of its own.
"""

from __future__ import annotations

import asyncio
import contextlib
import functools
import logging
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass
from typing import Any, Generic, ParamSpec, TypeVar, cast

from pydantic import TypeAdapter
from redbot.core import Config
from redbot.core.config import Group

from .errors import Refusal

FORMAT = 1
MAIN = "AIMemory"
# Short, because on PostgreSQL the name and the identifier share 63 bytes.
_IDENTIFIER = 7041
_KEY = "document"

log = logging.getLogger("red.aimemory.storage")
T = TypeVar("T")
P = ParamSpec("P")


@dataclass
class Damaged(Refusal):
    name: str


@dataclass
class NewerFormat(Refusal):
    name: str
    format: int


class SaveFailed(Refusal):
    pass


_running: set[asyncio.Task[Any]] = set()


def uninterrupted(change: Callable[P, Coroutine[Any, Any, T]]) -> Callable[P, Awaitable[T]]:
    """Let a change finish even if its caller is cancelled.

    A cancelled write would release the driver's lock while its thread still runs.
    """

    @functools.wraps(change)
    async def shielded(*args: P.args, **kwargs: P.kwargs) -> T:
        task = asyncio.create_task(change(*args, **kwargs))
        _running.add(task)
        task.add_done_callback(_running.discard)
        return await asyncio.shield(task)

    return shielded


async def drain() -> None:
    """Wait for the changes under way, so that a reloaded cog reads what this one wrote."""
    while _running:
        await asyncio.wait(_running)


def open_config(name: str) -> Config:
    try:
        config: Config = Config.get_conf(None, _IDENTIFIER, cog_name=name)
    except (ValueError, TypeError) as error:
        raise Damaged(name) from error
    except OSError as error:
        # Opening creates the file, so a full disk shows here first.
        log.error("Could not open %s: %r", name, error)
        raise SaveFailed from error
    return config


@dataclass(frozen=True)
class Document(Generic[T]):
    """Its Config is opened for each use, since an open one keeps its whole file in memory."""

    name: str
    shape: TypeAdapter[T]
    guild_id: int | None = None

    async def read(self) -> T | None:
        stored = await self._stored(self._group())
        try:
            return None if stored is None else self.shape.validate_python(stored["data"])
        except ValueError:
            # Not chained: the validation error quotes people's text, and errors are logged.
            raise Damaged(self.name) from None

    async def write(self, value: T | None) -> None:
        """Replace the document, or erase it with None. Call from an `uninterrupted` change."""
        group = self._group()
        previous = await self._stored(group)
        stored = None
        if value is not None:
            data = self.shape.dump_python(value, mode="json", exclude_defaults=True)
            stored = {"format": FORMAT, "data": data}
        try:
            await _put(group, stored)
        except Exception as error:  # each backend has errors of its own
            log.error("Could not save %s: %r", self.name, error)
            # The JSON driver would go on serving the unsaved value from memory.
            with contextlib.suppress(Exception):
                await _put(group, previous)
            raise SaveFailed from error

    def _group(self) -> Group:
        config = open_config(self.name)
        # A Config passes every call on to its global group.
        return cast(Group, config) if self.guild_id is None else config.guild_from_id(self.guild_id)

    async def _stored(self, group: Group) -> dict[str, Any] | None:
        try:
            stored: dict[str, Any] | None = await group.get_raw(_KEY, default=None)
        except TypeError as error:
            raise Damaged(self.name) from error
        match stored:
            case None:
                return None
            case {"format": int(version)} if version > FORMAT:
                raise NewerFormat(self.name, version)
            case {"format": int(), "data": _}:
                return stored
        raise Damaged(self.name)


async def _put(group: Group, stored: dict[str, Any] | None) -> None:
    await (group.clear_raw(_KEY) if stored is None else group.set_raw(_KEY, value=stored))


class Cached(Generic[T]):
    """A small document held in memory. `value` changes only after a save has worked."""

    def __init__(self, document: Document[T], value: T) -> None:
        self._document = document
        self._lock = asyncio.Lock()
        self.value = value

    @classmethod
    async def load(cls, document: Document[T], empty: T) -> Cached[T]:
        stored = await document.read()
        return cls(document, empty if stored is None else stored)

    @uninterrupted
    async def update(self, change: Callable[[T], T]) -> None:
        async with self._lock:
            changed = change(self.value)
            if changed != self.value:
                await self._document.write(changed)
                self.value = changed
