"""One workspace's memories, searchable."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice
from typing import NamedTuple

from rapidfuzz import fuzz

from ..records import Memory, Text
from . import blend
from .postings import Postings, as_set
from .query import Query
from .scores import Scores
from .terms import ends_of, indexed_terms, keys_of, words_of

_LENGTH_PENALTY = 0.2  # twice the length, 13% less score
_USUAL_LENGTH = 10  # keys
_FEWEST_CANDIDATES = 8
_NEAR_DUPLICATE = 80  # per cent of the characters in common
_DUPLICATE_KEYS = 24
_DUPLICATE_CANDIDATES = 8


@dataclass(frozen=True, slots=True)
class Match:
    """A memory that bears on a question, and what made it so."""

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
    """Finds memories by their words.

    Each memory has a slot: its bit in a set of memories. Reusing slots keeps sets small.
    """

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
        scores, complete = query.scores, query.holding_every_word()
        best = chain(
            scores.best(self._by_factor, complete), scores.best(self._by_factor, ~complete)
        )
        ids = [self._entries[slot].id for slot, _ in islice(best, max(limit, 0))]
        return Found(ids, scores.found.bit_count(), complete.bit_count())

    def rank(
        self,
        question: str,
        talk: Sequence[str],
        limit: int,
        meaning: Sequence[tuple[int, float]] = (),
        *,
        explain: bool = False,
        hidden: int = 0,
        groups: Sequence[Collection[int]] = (),
    ) -> list[Match]:
        """Best first. `talk` is oldest first, and `meaning` comes from `Vectors.nearest`.

        The best matches in each of `groups` follow beyond the limit.
        """
        asked, talked = self._query(hidden), self._query(hidden)
        asked.add_question(question)
        talked.add_talk(talk)
        by_words = self._best(asked.scores, max(limit, _FEWEST_CANDIDATES))
        by_talk = self._best(talked.scores, max(limit, _FEWEST_CANDIDATES))
        near = [(self._slots[i], cosine) for i, cosine in meaning if i in self._slots]
        by_meaning = blend.meaning_shares(near, by_words)

        totals = {slot: by_meaning.get(slot, 0) for slot in (*by_words, *by_talk, *by_meaning)}
        grouped = self._best_in(groups, asked.scores, talked.scores, by_meaning)
        totals |= dict.fromkeys(grouped - totals.keys(), 0)
        self._add_scores(totals, asked.scores, by_words, 1)
        if by_talk:
            share = blend.talk_share(question, max(by_words.values(), default=0))
            self._add_scores(totals, talked.scores, by_talk, share)
        order = sorted(totals, key=totals.__getitem__, reverse=True)
        if by_words:
            blend.keep_near_top(order, next(iter(by_words)))
        return [
            Match(
                self._entries[slot].id,
                asked.words_finding(slot) if explain else (),
                by_meaning=slot in by_meaning,
                by_talk=bool(talked.scores.found >> slot & 1),
            )
            for place, slot in enumerate(order)
            if place < limit or slot in grouped
        ]

    def similar(self, body: str, limit: int = 3, hidden: int = 0) -> list[int]:
        """Memories that say nearly the same in nearly the same words, closest first."""
        keys, query = keys_of(ends_of(body)), self._query(hidden)
        query.add_keys(keys[:: len(keys) // _DUPLICATE_KEYS + 1], 1)
        entries = [self._entries[slot] for slot in self._best(query.scores, _DUPLICATE_CANDIDATES)]
        ends = _plain(ends_of(body))
        likeness = {
            entry.id: _likeness(_plain(body), _plain(entry.text.body))
            for entry in entries
            if _likeness(ends, _plain(ends_of(entry.text.body)))  # far cheaper for long bodies
        }
        return sorted(filter(likeness.get, likeness), key=lambda i: -likeness[i])[:limit]

    def _query(self, hidden: int) -> Query:
        return Query(self._postings, len(self._slots) - hidden.bit_count(), hidden)

    def _best(self, scores: Scores, limit: int) -> dict[int, float]:
        return dict(islice(scores.best(self._by_factor), max(limit, 0)))

    def _best_in(
        self, groups: Sequence[Collection[int]], asked: Scores, talked: Scores, near: Iterable[int]
    ) -> set[int]:
        best: set[int] = set()
        for group in groups:
            among = self.slots_of(filter(self._slots.__contains__, group))
            best.update(slot for slot in near if among >> slot & 1)
            for scores in (asked, talked):
                ranked = islice(scores.best(self._by_factor, among), _FEWEST_CANDIDATES)
                best.update(slot for slot, _ in ranked)
        return best

    def _add_scores(
        self, totals: dict[int, float], scores: Scores, best: dict[int, float], share: float
    ) -> None:
        """Scaled so that the best of this scores gains `share`."""
        if best:
            scale = share / max(best.values())
            for slot in totals:
                score = best.get(slot) or scores.points(slot) * self._entries[slot].factor
                totals[slot] += score * scale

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
