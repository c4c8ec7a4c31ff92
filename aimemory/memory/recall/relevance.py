"""Tells a memory that is about a question from one that only shares a word with it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ..records import Memory
from .index import Match
from .terms import analyse, ends_of, words_of

JUDGED = 5  # matches that are looked at
_CLOSE_IN_MEANING = 0.5  # a cosine, from the centre of all memories
_FEW_WORDS = 4  # of so few, a single one is what the text is about


def any_relevant(
    active: Mapping[int, Memory],
    question: str,
    matches: Sequence[Match],
    meaning: Sequence[tuple[int, float]],
) -> bool:
    """`matches` are explained. The bar is lower than for passages, which are far longer."""
    if any(cosine >= _CLOSE_IN_MEANING and id_ in active for id_, cosine in meaning):
        return True
    is_short = _is_short(question)
    for match in matches:
        shared, text = len({word.casefold() for word in match.words}), active[match.id].text
        if shared > 1 or (shared and (is_short or _is_short(text.title or text.body))):
            return True
    return False


def _is_short(text: str) -> bool:
    words = {word.casefold() for word in words_of(ends_of(text)) if analyse(word).keys}
    return len(words) <= _FEW_WORDS
