"""Seeded sentences whose words are spread as in real text: a few common, and many rare."""

from __future__ import annotations

import random
from itertools import accumulate

_SYLLABLES = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]
_COMMON = ["the", "is", "on", "we", "to", "a", "for", "and", "with", "every"]


class Corpus:
    def __init__(self, seed: int = 1) -> None:
        spelling = random.Random(0)
        self._words = ["".join(spelling.choices(_SYLLABLES, k=3)) for _ in range(20_000)]
        self._weights = list(accumulate(1 / rank for rank in range(10, len(self._words) + 10)))
        self._random = random.Random(seed)

    def sentence(self, words: int = 12) -> str:
        chosen = self._random.choices(self._words, cum_weights=self._weights, k=words)
        chosen += self._random.choices(_COMMON, k=words // 2)
        self._random.shuffle(chosen)
        return " ".join(chosen)

    def memories(self, count: int) -> list[dict[str, str]]:
        return [{"title": self.sentence(2), "body": self.sentence()} for _ in range(count)]
