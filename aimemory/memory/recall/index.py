"""One workspace's memories, searchable."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice
from typing import NamedTuple

from rapidfuzz import fuzz

from ..records import Memory, Text
from . import blend
from .postings import Postings, as_set
from .query import Query
from .tally import Tally
from .terms import ends_of, indexed_terms, keys_of, words_of

_LENGTH_PENALTY = 0.2  # twice the length, 13% less score
_USUAL_LENGTH = 10  # keys
_FEWEST_CANDIDATES = 8
_NEAR_DUPLICATE = 80  # per cent of the characters in common
_DUPLICATE_KEYS = 24
_DUPLICATE_CANDIDATES = 8


@dataclass(frozen=True, slots=True)
class Match:
    id: int
    words: tuple[str, ...] = ()  # the asker's own, if `explain` was asked for
    by_meaning: bool = False
    by_talk: bool = False


@dataclass(frozen=True, slots=True)
class Found:
    """The result of a search: those that hold every word first, and then the best."""

    ids: list[int]
    total: int  # beyond the limit too
    complete: int  # how many of the total hold every word


class _Entry(NamedTuple):
    id: int
    text: Text
    factor: float


class Index:
    """Each memory has a slot: its bit in a set of memories. Reusing slots keeps sets small."""

    def __init__(self) -> None:
        self._postings = Postings()
        self._slots: dict[int, int] = {}
        self._entries: dict[int, _Entry] = {}
        self._free: list[int] = []
        self._by_factor: defaultdict[float, int] = defaultdict(int)

    def put(self, memories: Iterable[Memory]) -> None:
        texts = {memory.id: memory.text for memory in memories}
        self._release([i for i in texts if i in self._slots and self._text(i) != texts[i]])
        rows = []
        for memory_id, text in texts.items():
            if memory_id not in self._slots:
                terms, length = indexed_terms(text.title, text.body)
                rows.append((self._claim(_Entry(memory_id, text, _length_factor(length))), terms))
        self._postings.add(rows)

    def remove(self, memory_id: int) -> None:
        if memory_id in self._slots:
            self._release([memory_id])

    def slots_of(self, ids: Iterable[int]) -> int:
        """These memories as a set, such as the `hidden` ones, which then count as not there."""
        return as_set(map(self._slots.__getitem__, ids), len(self._entries) + len(self._free))

    def search(self, words: str, limit: int) -> list[int]:
        return self.find(words, limit).ids

    def find(self, words: str, limit: int, hidden: int = 0) -> Found:
        """The last word may be unfinished."""
        query = self._query(hidden)
        query.add_search(words)
        tally, complete = query.tally, query.holding_every_word()
        best = chain(tally.best(self._by_factor, complete), tally.best(self._by_factor, ~complete))
        ids = [self._entries[slot].id for slot, _ in islice(best, max(limit, 0))]
        return Found(ids, tally.found.bit_count(), complete.bit_count())

    def rank(
        self,
        question: str,
        talk: Sequence[str],
        limit: int,
        meaning: Sequence[tuple[int, float]] = (),
        *,
        explain: bool = False,
        hidden: int = 0,
    ) -> list[Match]:
        """Best first. `talk` is oldest first, and `meaning` comes from `Vectors.nearest`."""
        asked, talked = self._query(hidden), self._query(hidden)
        asked.add_question(question)
        talked.add_talk(talk)
        by_words = self._best(asked.tally, max(limit, _FEWEST_CANDIDATES))
        by_talk = self._best(talked.tally, max(limit, _FEWEST_CANDIDATES))
        near = [(self._slots[i], cosine) for i, cosine in meaning if i in self._slots]
        by_meaning = blend.meaning_shares(near, by_words)

        scores = {slot: by_meaning.get(slot, 0) for slot in (*by_words, *by_talk, *by_meaning)}
        self._add_scores(scores, asked.tally, by_words, 1)
        if by_talk:
            share = blend.talk_share(question, max(by_words.values(), default=0))
            self._add_scores(scores, talked.tally, by_talk, share)
        order = sorted(scores, key=scores.__getitem__, reverse=True)
        if by_words:
            blend.keep_near_top(order, next(iter(by_words)))
        return [
            Match(
                self._entries[slot].id,
                asked.words_finding(slot) if explain else (),
                by_meaning=slot in by_meaning,
                by_talk=bool(talked.tally.found >> slot & 1),
            )
            for slot in order[: max(limit, 0)]
        ]

    def similar(self, body: str, limit: int = 3, hidden: int = 0) -> list[int]:
        """Memories that say nearly the same in nearly the same words, closest first."""
        keys, query = keys_of(ends_of(body)), self._query(hidden)
        query.add_keys(keys[:: len(keys) // _DUPLICATE_KEYS + 1], 1)
        entries = [self._entries[slot] for slot in self._best(query.tally, _DUPLICATE_CANDIDATES)]
        ends = _plain(ends_of(body))
        likeness = {
            entry.id: _likeness(_plain(body), _plain(entry.text.body))
            for entry in entries
            if _likeness(ends, _plain(ends_of(entry.text.body)))  # far cheaper for long bodies
        }
        return sorted(filter(likeness.get, likeness), key=lambda i: -likeness[i])[:limit]

    def _query(self, hidden: int) -> Query:
        return Query(self._postings, len(self._slots) - hidden.bit_count(), hidden)

    def _best(self, tally: Tally, limit: int) -> dict[int, float]:
        return dict(islice(tally.best(self._by_factor), max(limit, 0)))

    def _add_scores(
        self, scores: dict[int, float], tally: Tally, best: dict[int, float], share: float
    ) -> None:
        """Scaled so that the best of this tally gains `share`."""
        if best:
            scale = share / max(best.values())
            for slot in scores:
                score = best.get(slot) or tally.points(slot) * self._entries[slot].factor
                scores[slot] += score * scale

    def _text(self, memory_id: int) -> Text:
        return self._entries[self._slots[memory_id]].text

    def _claim(self, entry: _Entry) -> int:
        slot = self._free.pop() if self._free else len(self._entries)
        self._slots[entry.id], self._entries[slot] = slot, entry
        self._by_factor[entry.factor] |= 1 << slot
        return slot

    def _release(self, ids: Iterable[int]) -> None:
        rows = []
        for memory_id in ids:
            slot = self._slots.pop(memory_id)
            _, text, factor = self._entries.pop(slot)
            self._free.append(slot)
            self._by_factor[factor] ^= 1 << slot
            rows.append((slot, indexed_terms(text.title, text.body)[0]))
        self._postings.remove(rows)


@cache
def _length_factor(length: int) -> float:
    """A long memory matches more by chance. Lengths are rounded so that there are few factors."""
    doublings = round(2 * math.log2(max(length, 2) / _USUAL_LENGTH)) / 2
    return math.pow(2, -_LENGTH_PENALTY * doublings)


def _plain(body: str) -> str:
    return " ".join(words_of(body)).casefold()


def _likeness(one: str, other: str) -> float:
    """Zero unless they are near-duplicates, in this order of words or another."""
    in_order = fuzz.ratio(one, other, score_cutoff=_NEAR_DUPLICATE)
    return in_order or fuzz.token_sort_ratio(one, other, score_cutoff=_NEAR_DUPLICATE)
