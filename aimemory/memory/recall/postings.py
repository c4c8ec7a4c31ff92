"""Which memories hold which term. A set of memories is an int, with one bit for each slot."""

from __future__ import annotations

import asyncio
from collections.abc import Collection, Sequence
from contextlib import closing

import apsw
import orjson
from cachetools import LRUCache

from .scores import as_set
from .terms import MARKS

# Terms arrive ready-made and are scored by us, so FTS5 keeps neither text nor positions.
# A look-up reads through one page of each segment, so small pages are faster.
# Merging deleted rows away would stall the loop, and is left to `compacted`.
_SCHEMA = f"""
CREATE VIRTUAL TABLE postings USING fts5(
    terms, content='', contentless_delete=1, detail=none,
    tokenize="ascii tokenchars '{"".join(MARKS)}'"
);
INSERT INTO postings(postings, rank) VALUES ('pgsz', 500), ('deletemerge', 0);
CREATE VIRTUAL TABLE vocabulary USING fts5vocab(postings, row)
"""
# A deleted row's terms stay in its segment until that is merged, and then in the free pages.
_COMPACT = "INSERT INTO postings(postings) VALUES ('optimize'); PRAGMA temp_store = MEMORY; VACUUM"
_COMMONEST = "SELECT term FROM vocabulary WHERE doc >= ? ORDER BY doc DESC LIMIT ?"
_COMMON_SHARE = 1 / 400  # of all texts hold a common term
_COMMON_BYTES = 8_000_000
_MOST_COMMON = 5_000
_COPIED_AT_ONCE = 500  # pages
_CACHED_TERMS = 1024
_LAST_CHARACTER = "\U0010ffff"


class Postings:
    """The inverted index: from a term to the memories that hold it."""

    def __init__(self, slots: int = 0, stored: Sequence[bytes] = ()) -> None:
        """Empty, or from what `compacted` gave."""
        self.writes = 0
        self._db = apsw.Connection(":memory:")
        self._slots = slots
        # Common terms are slow to read and asked for all the time.
        self._common: dict[str, int] = {}
        self._recent: LRUCache[str, int] = LRUCache(_CACHED_TERMS)
        self._removed = 0  # slots that those two still show
        self._vocabulary: dict[str, list[str]] = {}
        if not stored:
            self._db.execute(_SCHEMA)
            return
        database, terms, sets = stored
        self._db.deserialize("main", database)
        width = _width(slots)
        for number, term in enumerate(orjson.loads(terms)):
            bits = sets[number * width : (number + 1) * width]
            self._common[term] = int.from_bytes(bits, "little")

    def add(self, rows: Sequence[tuple[int, set[str]]]) -> None:
        if not rows:
            return
        # FTS5 writes a new segment whenever a rowid is lower than the one before.
        texts = sorted((slot, " ".join(terms)) for slot, terms in rows)
        with self._db:
            self._db.executemany("INSERT INTO postings(rowid, terms) VALUES (?, ?)", texts)
        self._slots = max(self._slots, texts[-1][0] + 1)
        self._note_write()
        self._forget_removed()
        for cache in (self._common, self._recent):
            cached = set(cache)
            for slot, terms in rows:
                for term in terms & cached:
                    cache[term] |= 1 << slot

    def remove(self, slots: Collection[int]) -> None:
        if not slots:
            return
        with self._db:
            self._db.executemany("DELETE FROM postings WHERE rowid = ?", zip(sorted(slots)))
        self._note_write()
        self._removed |= as_set(slots, self._slots)

    def holding(self, term: str) -> int:
        if self._removed:
            self._forget_removed()
        found = self._common.get(term) or self._recent.get(term)
        if found is None:
            found = self._recent[term] = self._read(f'"{term}"')
        return found

    def holding_start(self, start: str) -> int:
        return self._read(f'"{start}"*')

    def terms_starting(self, start: str) -> list[str]:
        if start not in self._vocabulary:
            sql = "SELECT group_concat(term, ' ') FROM vocabulary WHERE term BETWEEN ? AND ?"
            if not (terms := self._db.execute(sql, (start, start + _LAST_CHARACTER)).get):
                return []
            self._vocabulary[start] = terms.split(" ")
        return self._vocabulary[start]

    async def copy(self) -> Postings:
        """As it is when this returns."""
        copy = Postings()
        with copy._db.backup("main", self._db, "main") as backup:
            while not backup.done:
                await asyncio.sleep(0)
                backup.step(_COPIED_AT_ONCE)  # a write in between starts it again
        copy._slots = self._slots
        return copy

    def compacted(self, without: Collection[int]) -> list[bytes]:
        """With no trace of these slots, or of any that were removed. It blocks: use up a copy."""
        with closing(self._db):
            self.remove(without)
            self._db.execute(_COMPACT)
            width = _width(self._slots)
            fewest = max(self._slots * _COMMON_SHARE, 2)
            rows = self._db.execute(_COMMONEST, (fewest, min(_COMMON_BYTES // width, _MOST_COMMON)))
            terms = [term for (term,) in rows]
            sets = [self._read(f'"{term}"').to_bytes(width, "little") for term in terms]
            return [self._db.serialize("main"), orjson.dumps(terms), b"".join(sets)]

    def _note_write(self) -> None:
        self.writes += 1
        self._vocabulary.clear()

    def _forget_removed(self) -> None:
        """Put off until needed, since it costs as much for one slot as for thousands."""
        for cache in (self._common, self._recent) if self._removed else ():
            for term, holders in list(cache.items()):
                if lost := holders & self._removed:
                    cache[term] = holders ^ lost
        self._removed = 0

    def _read(self, query: str) -> int:
        slots = self._db.execute("SELECT group_concat(rowid) FROM postings(?)", (query,)).get
        return 0 if slots is None else as_set(orjson.loads(f"[{slots}]"), self._slots)


def _width(slots: int) -> int:
    return slots // 8 + 1
