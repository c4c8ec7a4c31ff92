"""Which memories hold which term. A set of memories is an int, with one bit for each slot."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Collection, Sequence
from contextlib import closing

import apsw
from cachetools import LRUCache

from .scores import as_set
from .terms import MARKS

# Terms arrive ready-made and are scored by us, so FTS5 keeps neither text nor positions.
# A look-up reads through one page of each segment, so small pages are faster.
_SCHEMA = f"""
CREATE VIRTUAL TABLE postings USING fts5(
    terms, content='', contentless_delete=1, detail=none,
    tokenize="ascii tokenchars '{"".join(MARKS)}'"
);
INSERT INTO postings(postings, rank) VALUES ('pgsz', 500);
CREATE VIRTUAL TABLE vocabulary USING fts5vocab(postings, row)
"""
# A deleted row's terms stay in its segment until that is merged, and then in the free pages.
_COMPACT = "INSERT INTO postings(postings) VALUES ('optimize'); PRAGMA temp_store = MEMORY; VACUUM"
_COPIED_AT_ONCE = 500  # pages
_CACHED_TERMS = 2048
_LAST_CHARACTER = "\U0010ffff"


class Postings:
    """The inverted index: from a term to the memories that hold it."""

    def __init__(self, database: bytes = b"", slots: int = 0) -> None:
        """Empty, or from what `compacted` gave."""
        self._db = apsw.Connection(":memory:")
        if database:
            self._db.deserialize("main", database)
        else:
            self._db.execute(_SCHEMA)
        self._slots = slots
        # Common terms are slow to read and asked for all the time.
        self._recent: LRUCache[str, int] = LRUCache(_CACHED_TERMS)
        self._vocabulary: dict[str, list[str]] = {}

    def add(self, rows: Sequence[tuple[int, set[str]]]) -> None:
        if not rows:
            return
        # FTS5 writes a new segment whenever a rowid is lower than the one before.
        texts = sorted((slot, " ".join(terms)) for slot, terms in rows)
        with self._db:
            self._db.executemany("INSERT INTO postings(rowid, terms) VALUES (?, ?)", texts)
        self._slots = max(self._slots, texts[-1][0] + 1)
        self._vocabulary.clear()
        cached = set(self._recent)
        for slot, terms in rows:
            for term in terms.intersection(cached):
                self._recent[term] |= 1 << slot

    def remove(self, slots: Collection[int]) -> None:
        if not slots:
            return
        _delete(self._db, slots)
        self._vocabulary.clear()
        gone = as_set(slots, self._slots)
        for term, holders in list(self._recent.items()):
            if lost := holders & gone:
                self._recent[term] = holders ^ lost

    async def copy(self) -> apsw.Connection:
        """The database as it is when this returns."""
        copy = apsw.Connection(":memory:")
        with copy.backup("main", self._db, "main") as backup:
            while not backup.done:
                await asyncio.sleep(0)
                backup.step(_COPIED_AT_ONCE)  # a write in between starts it again
        return copy

    def holding(self, term: str) -> int:
        try:
            return self._recent[term]
        except KeyError:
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

    def _read(self, query: str) -> int:
        slots = self._db.execute("SELECT group_concat(rowid) FROM postings(?)", (query,)).get
        return 0 if slots is None else as_set(json.loads(f"[{slots}]"), self._slots)


def compacted(copy: apsw.Connection, without: Collection[int]) -> bytes:
    """With no trace of these slots' terms, or of any that were removed. It blocks."""
    with closing(copy):
        _delete(copy, without)
        copy.execute(_COMPACT)
        return copy.serialize("main")


def _delete(db: apsw.Connection, slots: Collection[int]) -> None:
    with db:
        db.executemany("DELETE FROM postings WHERE rowid = ?", zip(sorted(slots)))
