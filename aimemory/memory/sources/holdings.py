"""The sources and passages that are held in memory, and their search index."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path

from ..recall import Index, KeptIndex
from ..records import Memory, Revision, Text
from .records import Citation, Source
from .store import Passages

StandIns = Mapping[int, Memory]


def stand_ins(passages: Passages) -> StandIns:
    """Passages in the shape that the index and the vectors take."""
    return {
        id_: Memory(id_, (Revision("import", None, 0, Text(each.text, each.heading)),))
        for id_, each in passages.items()
    }


class Holdings:
    """What views read. A source whose passages could not be read is in `sources` alone."""

    def __init__(self, index_path: Path | None = None) -> None:
        self.sources: dict[int, Source] = {}
        self.passages: dict[int, Passages] = {}  # by source
        self.stand_ins: dict[int, Memory] = {}  # by passage
        self.unrestricted: dict[int, Memory] = {}  # those of them that are for everyone
        self.kept_index = KeptIndex(self.stand_ins, index_path)
        self._slots: dict[int, int] = {}  # by source

    def hold(self, source_id: int, passages: Passages, standing_in: StandIns) -> None:
        """In place of what the source had."""
        old = self.passages.pop(source_id, {})
        for id_ in old:
            del self.stand_ins[id_]
        if passages:
            self.passages[source_id] = passages
            self.stand_ins.update(standing_in)
        self._slots.pop(source_id, None)
        self.kept_index.outdate([*old, *passages])

    def list_sources(self, sources: Iterable[Source]) -> None:
        """Call it after `hold`, before the next await."""
        self.sources = {each.id: each for each in sources}
        self.unrestricted.clear()  # in place, since a sync of the vectors follows it
        self.unrestricted.update(self.stand_ins)
        for source in self.sources.values():
            for id_ in self.passages.get(source.id, ()) if source.audience else ():
                del self.unrestricted[id_]

    def citation(self, id_: int) -> Citation | None:
        for source_id, passages in self.passages.items():
            if id_ in passages:
                return Citation(id_, passages[id_], self.sources[source_id])
        return None

    async def index(self) -> Index:
        """Brought up to date, a slice at a time. Use it before the next await."""
        return await self.kept_index.current()

    def slots_of(self, index: Index, source_id: int) -> int:
        if source_id not in self._slots:
            self._slots[source_id] = index.slots_of(self.passages.get(source_id, ()))
        return self._slots[source_id]
