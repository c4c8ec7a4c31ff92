"""Keeps an index in step with its memories, and a copy on disk so that waking need not build it.

The copy may lag. Reading it checks every memory's text, and indexes only those that differ.
"""

from __future__ import annotations

import asyncio
import contextlib
import logging
import math
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from weakref import WeakValueDictionary

import apsw

from ...base.errors import Unloaded
from ...storage import reporting_failure, uninterrupted
from ..records import Memory
from .index import Index
from .index_file import IndexFile

# Indexed between two turns of the event loop.
_SLICE_CHARACTERS = 3_000
_LEAST_CHARACTERS = 100
_WORTH_KEEPING = 3_000  # keys: fewer are indexed in a twentieth of a second

log = logging.getLogger("red.aimemory.storage")


@dataclass
class _Claims:
    """On one file. A save can outlive its workspace, which may then be opened again."""

    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    latest: int = 0  # only this claim may write: an earlier one has not heard of later erasures


_claims: WeakValueDictionary[Path, _Claims] = WeakValueDictionary()


class KeptIndex:
    """The index of a collection of texts, read or built at its first use."""

    def __init__(
        self,
        memories: Mapping[int, Memory],
        path: Path | None,
        as_read: Callable[[Memory], Memory] = lambda memory: memory,
    ) -> None:
        """Tell `outdate` of each change to `memories`. Without a path, nothing is written."""
        self._memories, self._as_read = memories, as_read
        self._file = IndexFile(path) if path else None
        self._index: Index | None = None
        self._following = False
        self._outdated: set[int] = set()
        self._queue: list[int] = []  # those of them whose turn is known, the next one last
        self._claims = _claims.setdefault(path, _Claims()) if path else _Claims()
        self._claim = self._claims.latest = self._claims.latest + 1
        self._index_lock, self._file_lock = asyncio.Lock(), self._claims.lock
        self._unsaved: float = 0  # keys. Infinite while the file holds what it should not
        self._saving: asyncio.Task[None] | None = None
        self._erasures_begun = self._erasures_ended = 0

    def outdate(self, ids: Iterable[int]) -> None:
        if self._following:
            self._outdated.update(ids)

    async def current(self) -> Index:
        """Brought up to date, a slice at a time. Use it before the next await."""
        if self._index is not None and not self._outdated:
            return self._index
        index = await self._opened()
        async with self._index_lock:  # or each waiter would add a slice to every turn
            self._index_slice(index)
            while self._outdated:
                await asyncio.sleep(0)
                self._index_slice(index)
        self._save_if_due()
        return index

    @contextlib.asynccontextmanager
    async def erasing(self) -> AsyncIterator[None]:
        """Take words away inside this. The file goes first, and a new one is written afterwards."""
        self._erasures_begun += 1
        try:
            if self._file:
                if self._memories and self._file.path.exists():
                    await self._opened()  # the rest of it need not be built again
                await self._erase_file(self._file)
            yield
        finally:
            self._erasures_ended += 1
            self._unsaved = self._index.keys if self._index else 0
            self._save_if_due()

    async def _opened(self) -> Index:
        if self._index is None:
            async with self._file_lock:
                if self._index is None:
                    self._following = True
                    self._index = await self._read()
        return self._index

    async def _read(self) -> Index:
        index, file = Index(), self._file
        if file and file.path.exists():
            index, is_exact = await asyncio.to_thread(self._restored, file)
            self._unsaved = 0 if is_exact else math.inf
        self.outdate(index.lacking(self._memories))
        return index

    def _restored(self, file: IndexFile) -> tuple[Index, bool]:
        """In a thread. A memory that changes meanwhile is outdated, and so is looked at again."""
        get, as_read = self._memories.get, self._as_read
        if stored := file.read():
            with contextlib.suppress(apsw.Error):
                return Index.restored(
                    stored, lambda id_: as_read(memory).text if (memory := get(id_)) else None
                )
        return Index(), False

    def _index_slice(self, index: Index) -> None:
        room, changed, gone = _SLICE_CHARACTERS, [], []
        while room > 0 and self._outdated:
            self._queue = self._queue or sorted(self._outdated, reverse=True)
            self._outdated.remove(id_ := self._queue.pop())
            if memory := self._memories.get(id_):
                changed.append(self._as_read(memory))
            else:
                gone.append(id_)
            room -= max(len(memory.text.body) if memory else 0, _LEAST_CHARACTERS)
        index.remove(*gone)
        self._unsaved += index.put(changed) + len(gone)

    def _is_due(self) -> bool:
        return self._unsaved >= _WORTH_KEEPING and self._erasures_begun == self._erasures_ended

    def _save_if_due(self) -> None:
        if self._file and self._index and self._is_due() and not self._saving:
            self._saving = asyncio.create_task(self._save_while_due(self._file, self._index))

    async def _save_while_due(self, file: IndexFile, index: Index) -> None:
        try:
            while self._is_due():
                await self._save(file, index)
        except Unloaded:
            pass
        except (OSError, apsw.Error) as error:  # costs only time, at the next waking
            log.warning("Could not keep %s: %r", file.path.name, error)
        finally:
            self._saving = None

    @uninterrupted
    async def _save(self, file: IndexFile, index: Index) -> None:
        erasures, self._unsaved = self._erasures_ended, 0
        is_worth_it = self._memories and index.keys >= _WORTH_KEEPING
        stored = await index.stored(self._outdated) if is_worth_it else None
        async with self._file_lock:
            # Or it may hold words that were taken away.
            if self._erasures_begun == erasures and self._claim == self._claims.latest:
                await asyncio.to_thread(lambda: file.write(stored) if stored else file.erase())

    @uninterrupted
    async def _erase_file(self, file: IndexFile) -> None:
        async with self._file_lock:
            if file.path.exists():
                with reporting_failure(file.path.name):
                    await asyncio.to_thread(file.erase)
