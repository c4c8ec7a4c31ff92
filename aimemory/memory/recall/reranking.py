"""A second opinion on the order of passages, which are long enough to repeat their subject."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain

from ..records import Memory
from .index import Match
from .terms import analyse, ends_of, keys_of, words_of

CANDIDATES = 40
_STRIDE = 3  # places of BM25 for each that the index keeps, without an embedder
_SATURATION = 1.2
_USUAL_LENGTH = 60  # keys
_IN_HEADING = 2  # counts as so many in the text
_MOST_CHARACTERS = 1_500


def rerank(question: str, ranked: Sequence[Match], passages: Mapping[int, Memory]) -> list[Match]:
    """Takes turns between BM25, which counts how often a word occurs, and the index's order.

    The index keeps places for its best, since it alone knows meaning, typos and the talk.
    """
    asked = set(keys_of(ends_of(question)))
    counts = {match.id: _counts(passages[match.id], asked) for match in ranked}
    holders = Counter(chain.from_iterable(counts.values()))

    def score(match: Match) -> float:
        return math.fsum(
            math.log((2 * len(ranked) + 1) / (holders[key] + 0.5)) * count / (count + _SATURATION)
            for key, count in counts[match.id].items()
        )

    stride = 1 if any(match.by_meaning for match in ranked) else _STRIDE
    places = {match: place for place, match in enumerate(sorted(ranked, key=score, reverse=True))}
    for place, match in enumerate(ranked):
        places[match] = min(places[match], place * stride + 1)
    return sorted(ranked, key=places.__getitem__)


def _counts(passage: Memory, asked: set[str]) -> dict[str, float]:
    """How often it has each key that was asked for. In a long passage each time counts less."""
    body, heading = _keys(passage.text.body), _keys(passage.text.title)
    length = (1 + body.total() / _USUAL_LENGTH) / 2
    held = (key for key in asked if key in body or key in heading)
    return {key: body[key] / length + _IN_HEADING * heading[key] for key in held}


def _keys(text: str) -> Counter[str]:
    return Counter(key for word in words_of(text[:_MOST_CHARACTERS]) for key in analyse(word).keys)
