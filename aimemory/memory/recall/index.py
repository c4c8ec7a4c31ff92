"""One workspace's memories, searchable."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import apsw

from ..records import Memory
from .terms import terms_of


@dataclass(frozen=True, slots=True)
class Match:
    id: int
    words: tuple[str, ...] = ()
    by_meaning: bool = False
    by_talk: bool = False


class Index:
    def __init__(self) -> None:
        self._db = apsw.Connection(":memory:")
        self._db.execute("CREATE VIRTUAL TABLE t USING fts5(terms, tokenize=ascii)")

    def put(self, memories: Iterable[Memory]) -> None:
        rows = [(m.id, " ".join(terms_of(f"{m.text.title} {m.text.body}"))) for m in memories]
        with self._db:
            self._db.executemany("REPLACE INTO t(rowid, terms) VALUES (?, ?)", rows)

    def remove(self, memory_id: int) -> None:
        self._db.execute("DELETE FROM t WHERE rowid = ?", (memory_id,))

    def search(self, words: str, limit: int) -> list[int]:
        query = " OR ".join(f'"{term}"' for term in sorted(terms_of(words))[:64]) or '""'
        sql = "SELECT rowid FROM t(?) ORDER BY rank LIMIT ?"
        return [row[0] for row in self._db.execute(sql, (query, limit))]

    def rank(
        self,
        question: str,
        talk: Sequence[str],
        limit: int,
        meaning: Sequence[tuple[int, float]] = (),
        *,
        explain: bool = False,
    ) -> list[Match]:
        return [Match(memory_id) for memory_id in self.search(question, limit)]

    def similar(self, body: str, limit: int = 3) -> list[int]:
        return []
