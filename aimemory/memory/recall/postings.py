"""Which memories hold which term. A set of memories is an int, with one bit for each slot."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence

import apsw
from cachetools import LRUCache

from .terms import MARKS

# Terms arrive ready-made and are scored by us, so FTS5 keeps neither text, positions nor sizes.
# A look-up reads through one page of each segment, so small pages are faster.
_SCHEMA = f"""
CREATE VIRTUAL TABLE postings USING fts5(
    terms, content='', detail=none, columnsize=0, tokenize="ascii tokenchars '{"".join(MARKS)}'"
);
INSERT INTO postings(postings, rank) VALUES ('pgsz', 500);
CREATE VIRTUAL TABLE vocabulary USING fts5vocab(postings, row)
"""
_CACHED_TERMS = 2048
_LAST_CHARACTER = "\U0010ffff"


class Postings:
    """The inverted index: from a term to the memories that hold it."""

    def __init__(self) -> None:
        self._db = apsw.Connection(":memory:")
        self._db.execute(_SCHEMA)
        self._slots = 0
        # Common terms are slow to read and asked for all the time.
        self._recent: LRUCache[str, int] = LRUCache(_CACHED_TERMS)
        self._vocabulary: dict[str, list[str]] = {}

    def add(self, rows: Sequence[tuple[int, set[str]]]) -> None:
        self._write("INSERT INTO postings(rowid, terms) VALUES (?, ?)", rows)

    def remove(self, rows: Sequence[tuple[int, set[str]]]) -> None:
        """Takes the same terms that were added."""
        self._write("INSERT INTO postings(postings, rowid, terms) VALUES ('delete', ?, ?)", rows)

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

    def _write(self, sql: str, rows: Sequence[tuple[int, set[str]]]) -> None:
        if not rows:
            return
        # FTS5 writes a new segment whenever a rowid is lower than the one before.
        texts = sorted((slot, " ".join(terms)) for slot, terms in rows)
        with self._db:
            self._db.executemany(sql, texts)
        self._slots = max(self._slots, texts[-1][0] + 1)
        self._vocabulary.clear()
        cached = set(self._recent)
        for slot, terms in rows:
            for term in terms.intersection(cached):
                self._recent[term] ^= 1 << slot

    def _read(self, query: str) -> int:
        slots = self._db.execute("SELECT group_concat(rowid) FROM postings(?)", (query,)).get
        return 0 if slots is None else as_set(json.loads(f"[{slots}]"), self._slots)


def as_set(slots: Iterable[int], size: int) -> int:
    bits = bytearray(size // 8 + 1)
    for slot in slots:
        bits[slot >> 3] |= 1 << (slot & 7)
    return int.from_bytes(bits, "little")
