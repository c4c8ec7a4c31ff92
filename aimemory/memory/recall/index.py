"""One workspace's memories, searchable."""

from __future__ import annotations

import asyncio
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, filterfalse, islice

from rapidfuzz import fuzz

from ..records import Memory
from . import blend
from .postings import Postings
from .query import Query
from .scores import Scores
from .slots import Slots, TextOf
from .terms import ends_of, indexed_terms, keys_of, words_of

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


class Index:
    """Finds memories by their words."""

    def __init__(self) -> None:
        self._postings = Postings()
        self._slots = Slots()

    @classmethod
    def restored(cls, stored: Sequence[bytes], text_of: TextOf) -> tuple[Index, bool]:
        """From `stored`, less the memories that now read otherwise, and whether there were none."""
        index = cls()
        index._slots, stale = Slots.from_bytes(stored[0], text_of)
        index._postings = Postings(len(index._slots.ids), stored[1:])
        index._postings.remove(stale)
        return index, not stale

    async def stored(self, without: Iterable[int]) -> list[bytes]:
        """`without` is read at the moment that the result stands for."""
        live = self._postings
        copy = await live.copy()
        left_out = [self._slots.of[id_] for id_ in without if id_ in self._slots.of]
        slots, size, writes = self._slots.to_bytes(left_out), len(self._slots.ids), live.writes
        postings = await asyncio.to_thread(copy.compacted, left_out)
        quicker = await asyncio.to_thread(Postings, size, postings)
        if live.writes == writes and not left_out:
            self._postings = quicker
        return [slots, *postings]

    @property
    def keys(self) -> int:
        return self._slots.keys

    def lacking(self, ids: Iterable[int]) -> Iterator[int]:
        return filterfalse(self._slots.of.__contains__, ids)

    def put(self, memories: Iterable[Memory]) -> int:
        """Returns the number of keys that it had to index."""
        slots, rows, replaced, keys = self._slots, [], [], 0
        for id_, text in {memory.id: memory.text for memory in memories}.items():
            if (slot := slots.of.get(id_)) is not None:
                if slots.texts[slot] == text:
                    continue
                replaced.append(slot)
            terms, length = indexed_terms(text.title, text.body)
            rows.append((slots.fill(id_, text, length), terms))
            keys += length
        self._postings.remove(replaced)
        self._postings.add(rows)
        return keys

    def remove(self, *ids: int) -> None:
        self._postings.remove([self._slots.release(id_) for id_ in ids if id_ in self._slots.of])

    def slots_of(self, ids: Iterable[int]) -> int:
        """These memories as a set, such as the `hidden` ones, which then count as not there."""
        return self._slots.set_of(ids)

    def search(self, words: str, limit: int) -> list[int]:
        return self.find(words, limit).ids

    def find(self, words: str, limit: int, hidden: int = 0) -> Found:
        """The last word may be unfinished."""
        query = self._query(hidden)
        query.add_search(words)
        scores, complete = query.scores, query.holding_every_word()
        best = chain(self._ranked(scores, complete), self._ranked(scores, ~complete))
        ids = [self._slots.ids[slot] for slot, _ in islice(best, max(limit, 0))]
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
        near = [(self._slots.of[i], cosine) for i, cosine in meaning if i in self._slots.of]
        by_meaning = blend.meaning_shares(near, by_words)

        totals = {slot: by_meaning.get(slot, 0) for slot in (*by_words, *by_talk, *by_meaning)}
        grouped = self._best_in(groups, asked.scores, talked.scores, by_meaning)
        further = sorted(grouped - totals.keys(), key=self._slots.ids.__getitem__, reverse=True)
        totals |= dict.fromkeys(further, 0)
        self._add_scores(totals, asked.scores, by_words, 1)
        if by_talk:
            share = blend.talk_share(question, max(by_words.values(), default=0))
            self._add_scores(totals, talked.scores, by_talk, share)
        order = sorted(totals, key=totals.__getitem__, reverse=True)
        if by_words:
            blend.keep_near_top(order, next(iter(by_words)))
        return [
            Match(
                self._slots.ids[slot],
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
        slots, ends = self._slots, _plain(ends_of(body))
        found = self._best(query.scores, _DUPLICATE_CANDIDATES)
        likeness = {
            id_: _likeness(_plain(body), _plain(other))
            for id_, other in ((slots.ids[slot], slots.texts[slot].body) for slot in found)
            if _likeness(ends, _plain(ends_of(other)))  # far cheaper for long bodies
        }
        return sorted(filter(likeness.get, likeness), key=lambda i: -likeness[i])[:limit]

    def _query(self, hidden: int) -> Query:
        shown = ((1 << len(self._slots.ids)) - 1) ^ hidden if hidden else None
        return Query(self._postings, len(self._slots.of) - hidden.bit_count(), shown)

    def _ranked(self, scores: Scores, among: int = -1) -> Iterator[tuple[int, float]]:
        return scores.best(self._slots.by_factor, among, self._slots.newest_first)

    def _best(self, scores: Scores, limit: int) -> dict[int, float]:
        return dict(islice(self._ranked(scores), max(limit, 0)))

    def _best_in(
        self, groups: Sequence[Collection[int]], asked: Scores, talked: Scores, near: Iterable[int]
    ) -> set[int]:
        best: set[int] = set()
        for group in groups:
            among = self.slots_of(filter(self._slots.of.__contains__, group))
            best.update(slot for slot in near if among >> slot & 1)
            for scores in (asked, talked):
                ranked = islice(self._ranked(scores, among), _FEWEST_CANDIDATES)
                best.update(slot for slot, _ in ranked)
        return best

    def _add_scores(
        self, totals: dict[int, float], scores: Scores, best: dict[int, float], share: float
    ) -> None:
        """Scaled so that the best of this scores gains `share`."""
        if best:
            scale = share / max(best.values())
            for slot in totals:
                score = best.get(slot) or scores.points(slot) * self._slots.factor(slot)
                totals[slot] += score * scale


def _plain(body: str) -> str:
    return " ".join(words_of(body)).casefold()


def _likeness(one: str, other: str) -> float:
    """Zero unless they are near-duplicates, in this order of words or another."""
    in_order = fuzz.ratio(one, other, score_cutoff=_NEAR_DUPLICATE)
    return in_order or fuzz.token_sort_ratio(one, other, score_cutoff=_NEAR_DUPLICATE)
