"""Ranks passages that belong to no source, such as those of a file attached to a question."""

from __future__ import annotations

from collections.abc import Sequence

from ..recall.reranking import CANDIDATES, rerank
from .holdings import Holdings, stand_ins
from .records import Passage


class UnstoredPassages:
    """An index of its own, built at the first question."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        numbered = dict(enumerate(passages))
        self._holdings = Holdings()
        self._holdings.hold(0, numbered, stand_ins(numbered))

    async def matches(self, question: str) -> list[int]:
        """Their positions, best first."""
        ranked = (await self._holdings.index()).rank(question, (), CANDIDATES)
        return [match.id for match in rerank(question, ranked, self._holdings.stand_ins)]
