"""A workspace's sources on disk: a small catalogue, and their passages in parts.

A part is never changed, so a replacement takes effect in one write of the catalogue:

1. The catalogue lists the parts about to be written as `loose`, and they are written.
2. The catalogue is written with the new sources, and with the old ones' parts as `loose`.
3. Loose parts are erased. After a crash, loading does this.
"""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count

from pydantic import TypeAdapter, with_config

from ...base.errors import Refusal
from ...storage import KNOWN_FIELDS, MAIN, Damaged, Document, destroy
from .records import Passage, Source

_PART_CHARACTERS = 200_000
_PART_PASSAGES = 400

Passages = Mapping[int, Passage]  # by id, in reading order


@with_config(KNOWN_FIELDS)
@dataclass(frozen=True)
class Catalogue:
    """The list of a workspace's sources."""

    sources: tuple[Source, ...] = ()
    last_source: int = 0
    last_passage: int = 0
    loose: tuple[int, ...] = ()  # parts that may be on disk, and belong to no source


_CATALOGUE = TypeAdapter(Catalogue)
# Pairs, since PostgreSQL does not keep the order of an object's keys.
_PART = TypeAdapter(list[tuple[int, Passage]], config=KNOWN_FIELDS)


class SourceStore:
    """Reads and writes the documents. The caller makes one change at a time."""

    def __init__(self, workspace: str) -> None:
        self._name = f"{MAIN}-{workspace}"
        self._document = Document(f"{self._name}-sources-0", _CATALOGUE)
        self._in_doubt = False  # a failed save may have reached the disk all the same
        self.catalogue = Catalogue()

    async def load(self) -> None:
        self.catalogue = await self._document.read() or Catalogue()
        with contextlib.suppress(Refusal):  # reading works without it; a commit tries again
            await self.settle()

    async def read(self, source: Source) -> Passages:
        passages: dict[int, Passage] = {}
        for document in map(self._part, source.parts):
            if (part := await document.read()) is None:
                raise Damaged(document.name)
            passages.update(part)
            await asyncio.sleep(0)
        return passages

    async def commit(self, catalogue: Catalogue, written: Mapping[int, Passages]) -> None:
        """Apply all of it, or raise and apply none. `written` is by source. Then call `settle`."""
        await self.settle()
        taken = _parts_of(self.catalogue.sources)
        # Numbers are used again, since PostgreSQL keeps an empty table for each.
        free = (number for number in count() if number not in taken)
        parts = {
            id_: {next(free): part for part in _cut(passages)} for id_, passages in written.items()
        }
        new = {number: part for each in parts.values() for number, part in each.items()}
        sources = tuple(
            replace(each, parts=tuple(parts[each.id])) if each.id in parts else each
            for each in catalogue.sources
        )
        try:
            if new:
                await self._write(replace(self.catalogue, loose=tuple(new)))
            for number, part in new.items():
                await self._part(number).write(part)
            loose = tuple(sorted(taken - _parts_of(sources)))
            await self._write(replace(catalogue, sources=sources, loose=loose))
        except Refusal:
            with contextlib.suppress(Refusal):
                await self.settle()
            raise

    async def settle(self) -> None:
        """Erase from the disk what belongs to no source."""
        if self._in_doubt:  # it may count the parts that are about to go
            await self._write(self.catalogue)
        if self.catalogue.loose:
            for document in map(self._part, self.catalogue.loose):
                await destroy(document.name, [document])
            await self._write(replace(self.catalogue, loose=()))

    async def _write(self, catalogue: Catalogue) -> None:
        self._in_doubt = True
        await self._document.write(catalogue)
        self.catalogue, self._in_doubt = catalogue, False

    def _part(self, number: int) -> Document[list[tuple[int, Passage]]]:
        return Document(f"{self._name}-passages-{number}", _PART, traced=False)


def _parts_of(sources: Sequence[Source]) -> set[int]:
    return {number for source in sources for number in source.parts}


def _cut(passages: Passages) -> Iterator[list[tuple[int, Passage]]]:
    part: list[tuple[int, Passage]] = []
    size = 0
    for id_, passage in passages.items():
        part.append((id_, passage))
        size += len(passage.text)
        if size >= _PART_CHARACTERS or len(part) >= _PART_PASSAGES:
            yield part
            part, size = [], 0
    if part:
        yield part
