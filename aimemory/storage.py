"""Versioned documents in Red's Config, written whole or not at all.

The JSON backend rewrites a Config's whole file on every write, so each name here is a Config,
and so a file, of its own. A field that has its default is not stored, so defaults are part of the
format.
"""

from __future__ import annotations

import asyncio
import contextlib
import functools
import logging
import os
import shutil
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, ParamSpec, TypeVar, cast
from weakref import WeakValueDictionary

from pydantic import ConfigDict, TypeAdapter
from redbot.core import Config, data_manager
from redbot.core.config import Group

from .errors import Refusal

FORMAT = 1
MAIN = "AIMemory"
# Short, because on PostgreSQL the name and the identifier share 63 bytes.
_IDENTIFIER = 7041
_KEY = "document"
# A misspelt field would otherwise read as its default, and the next save would make that true.
KNOWN_FIELDS = ConfigDict(extra="forbid")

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
_locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()


def _start(change: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
    task = asyncio.create_task(change)
    _running.add(task)
    task.add_done_callback(_running.discard)
    return task


def _log_unheard(task: asyncio.Task[Any]) -> None:
    error = None if task.cancelled() else task.exception()
    if error and not isinstance(error, Refusal):
        log.error("A change failed after its caller had left", exc_info=error)


def unattended(change: Coroutine[Any, Any, object]) -> None:
    """Start a change that only `drain` waits for."""
    _start(change).add_done_callback(_log_unheard)


def uninterrupted(change: Callable[P, Coroutine[Any, Any, T]]) -> Callable[P, Awaitable[T]]:
    """Let a change finish even if its caller is cancelled.

    A cancelled write would release the driver's lock while its thread still runs.
    """

    @functools.wraps(change)
    async def shielded(*args: P.args, **kwargs: P.kwargs) -> T:
        task = _start(change(*args, **kwargs))
        try:
            return await asyncio.shield(task)
        except asyncio.CancelledError:
            task.add_done_callback(_log_unheard)
            raise

    return shielded


async def drain() -> None:
    """Wait for the changes under way, so that a reloaded cog reads what this one wrote."""
    while _running:
        await asyncio.wait(_running)


@contextlib.contextmanager
def reporting_failure(name: str) -> Iterator[None]:
    """Whatever the disk or the database raises becomes `SaveFailed`."""
    try:
        yield
    except Refusal:
        raise
    except Exception as error:  # each backend has errors of its own
        log.error("Could not read or save %s: %r", name, error)
        raise SaveFailed from error


def open_config(name: str) -> Config:
    with reporting_failure(name):
        if _lacks_file(name):
            _create_file(name)
        try:
            config: Config = Config.get_conf(None, _IDENTIFIER, cog_name=name)
        except (ValueError, TypeError) as error:
            raise Damaged(name) from error
        return config


@dataclass(frozen=True)
class Document(Generic[T]):
    """Its Config is opened for each use, since an open one keeps its whole file in memory."""

    name: str
    shape: TypeAdapter[T]
    guild_id: int | None = None

    async def read(self) -> T | None:
        async with self._lock():
            with reporting_failure(self.name):
                stored = None if _lacks_file(self.name) else await self._stored(self._group())
                try:
                    value = None if stored is None else self.shape.validate_python(stored["data"])
                except ValueError:
                    # Not chained: the validation error quotes people's text, and errors are logged.
                    raise Damaged(self.name) from None
                _remove_leftovers(self.name)
                return value

    async def write(self, value: T | None) -> None:
        """Replace the document, or erase it with None. Call from an `uninterrupted` change.

        After `SaveFailed` it holds the old value or, if even the rollback failed, either one.
        """
        async with self._lock():
            stored = None
            if value is not None:
                data = self.shape.dump_python(value, mode="json", exclude_defaults=True)
                stored = {"format": FORMAT, "data": data}
            with reporting_failure(self.name):
                if _lacks_file(self.name):
                    await asyncio.to_thread(_create_file, self.name)
                await self._replace(self._group(), stored)

    async def _replace(self, group: Group, stored: dict[str, Any] | None) -> None:
        previous = await self._stored(group)
        try:
            await _put(group, stored)
        except Exception:
            # The JSON driver would go on serving the unsaved value from memory.
            with contextlib.suppress(Exception):
                await _put(group, previous)
            raise
        finally:
            _remove_leftovers(self.name)

    def _lock(self) -> asyncio.Lock:
        # Servers share the settings' Config, whose table PostgreSQL cannot create twice at once.
        return _locks.setdefault(self.name, asyncio.Lock())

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


async def destroy(prefix: str, documents: Iterable[Document[Any]]) -> None:
    """Erase these documents, readable or not, and every file of the family named `prefix`."""
    with reporting_failure(prefix):
        if not _uses_files():
            for document in documents:
                await open_config(document.name).clear_all_globals()
        # On PostgreSQL too: Red's `convert` and `backup` leave a copy in the data folder.
        await asyncio.to_thread(_remove_folders, prefix)


# What the JSON driver leaves undone


def _uses_files() -> bool:
    with contextlib.suppress(RuntimeError):  # none is named, and Config falls back on JSON
        return data_manager.storage_type() == "JSON"
    return True


def _folder(name: str) -> Path:
    return data_manager.cog_data_path() / name


def _lacks_file(name: str) -> bool:
    return _uses_files() and not (_folder(name) / "settings.json").exists()


def _create_file(name: str) -> None:
    """The driver writes a new file in place, so a kill or a full disk would leave it damaged."""
    _folder(name).mkdir(exist_ok=True)
    new = _folder(name) / "settings-new.tmp"
    with new.open("wb", buffering=0) as file:
        file.write(b"{}")
        os.fsync(file.fileno())
    new.replace(_folder(name) / "settings.json")


def _remove_leftovers(name: str) -> None:
    """A save that was killed or failed leaves its temporary file, with people's text in it."""
    with contextlib.suppress(OSError):  # a read-only disk can still be read
        for leftover in _folder(name).glob("settings-*.tmp"):
            leftover.unlink()


def _remove_folders(prefix: str) -> None:
    for pattern in (f"{prefix}-*", prefix):
        for folder in data_manager.cog_data_path().glob(pattern):
            shutil.rmtree(folder)


class Cached(Generic[T]):
    """A small document held in memory. `value` changes only after a save has worked."""

    def __init__(self, document: Document[T], value: T) -> None:
        self._document = document
        self._lock = asyncio.Lock()
        self._in_doubt = False  # a failed save may have reached the disk all the same
        self.value = value

    @classmethod
    async def load(cls, document: Document[T], empty: T) -> Cached[T]:
        stored = await document.read()
        return cls(document, empty if stored is None else stored)

    @uninterrupted
    async def update(self, change: Callable[[T], T]) -> None:
        async with self._lock:
            changed = change(self.value)
            if changed != self.value or self._in_doubt:
                self._in_doubt = True
                await self._document.write(changed)
                self.value, self._in_doubt = changed, False
