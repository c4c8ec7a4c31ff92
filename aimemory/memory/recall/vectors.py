"""Keeps a workspace's embeddings in step with its memories, without holding up the event loop."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from hashlib import blake2b
from pathlib import Path
from typing import TypeVar

from ...storage import uninterrupted
from ..records import Memory
from .batches import Batcher, Embed, Wanted, passage
from .vector_file import StoredVectors, VectorFile

_SCANNED_AT_ONCE = 250

_T = TypeVar("_T")


class Vectors:
    """The embeddings of one collection of texts, and the search in them."""

    def __init__(self, path: Path) -> None:
        self._file = VectorFile(path)
        self._file_lock = asyncio.Lock()
        self._sync_lock = asyncio.Lock()
        self._batcher = Batcher()
        self._synced: StoredVectors | None = None  # what `_settled` and `_batcher` know about
        self._erasures = 0
        self._forgotten: set[int] = set()  # since the running sync began
        # Memories that need no work, embedded or skipped. Comparing by identity spares a digest.
        self._settled: dict[int, Memory] = {}

    def ready(self, model: str) -> bool:
        contents = self._file.contents
        return contents is not None and contents.model == model and bool(contents.signs)

    async def nearest(
        self, model: str, vector: Sequence[float], limit: int = 50
    ) -> list[tuple[int, float]]:
        """Ids and cosines from the workspace's centre, best first.

        A damaged file or a new dimension erases the vectors, and the next sync rebuilds them.
        """
        return await self._off_loop(lambda: self._file.nearest(model, vector, limit))

    async def forget(self, ids: Collection[int]) -> None:
        gone = list(ids)
        self._forgotten.update(gone)
        await self._drop(gone)

    async def erase(self) -> None:
        """Deletes the file, and ends every sync that has been called."""
        self._erasures += 1
        self._synced = None
        self._settled.clear()
        await self._off_loop(self._file.erase)

    async def sync(self, model: str, active: Mapping[int, Memory], embed: Embed) -> None:
        """Embeds what is new or changed, and drops what is gone.

        An error keeps the progress. `BatchRefused` comes through if the server refuses every
        text, and a failing disk gives `OSError`.
        """
        erasures = self._erasures

        def wanted(memory: Memory) -> bool:
            now = None if memory.id in self._forgotten else active.get(memory.id)
            return erasures == self._erasures and now is not None and now.text == memory.text

        async with self._sync_lock:
            self._forgotten.clear()
            # A second pass follows when the first finds the file damaged, or a new dimension.
            for _ in range(2):
                if erasures != self._erasures:
                    return
                contents = await self._off_loop(partial(self._file.load, model))
                if contents is not self._synced:
                    self._synced, self._settled, self._batcher = contents, {}, Batcher()
                waiting = await self._drop_outdated(contents.digests, active, wanted)
                await self._embed(waiting, wanted, embed)
                if self._file.contents is contents:
                    return

    async def _drop_outdated(
        self, digests: Mapping[int, int], active: Mapping[int, Memory], wanted: Wanted
    ) -> deque[Memory]:
        """Returns the memories that now lack a vector."""
        ids, settled = list(active), self._settled
        waiting: deque[Memory] = deque()
        for start in range(0, len(ids), _SCANNED_AT_ONCE):
            part = filter(None, map(active.get, ids[start : start + _SCANNED_AT_ONCE]))
            for memory in filter(wanted, [m for m in part if settled.get(m.id) is not m]):
                if digests.get(memory.id) == _digest(memory):
                    settled[memory.id] = memory
                else:
                    settled.pop(memory.id, None)
                    waiting.append(memory)
            await asyncio.sleep(0)
        outdated = [i for i in settled if i not in active]
        await asyncio.sleep(0)
        outdated += [i for i in list(digests) if i not in settled]
        if outdated:
            await self._drop(outdated)
        return waiting

    async def _embed(self, waiting: deque[Memory], wanted: Wanted, embed: Embed) -> None:
        """Stops early if the file had to be started afresh."""
        async for batch in self._batcher.run(waiting, wanted, embed):
            rows = [(memory.id, _digest(memory), vector) for memory, vector in batch]
            await self._off_loop(partial(self._file.add, rows))
            self._settled.update((memory.id, memory) for memory, _ in batch if wanted(memory))
            if self._file.contents is not self._synced:
                return

    async def _drop(self, ids: list[int]) -> None:
        for memory_id in ids:
            self._settled.pop(memory_id, None)
        await self._off_loop(lambda: self._file.drop(ids))

    @uninterrupted
    async def _off_loop(self, work: Callable[[], _T]) -> _T:
        """Runs `work` after all that was asked for earlier, even if its caller is cancelled."""
        async with self._file_lock:
            return await asyncio.to_thread(work)


def _digest(memory: Memory) -> int:
    text = passage(memory).encode(errors="replace")
    return int.from_bytes(blake2b(text, digest_size=7).digest(), "big")
