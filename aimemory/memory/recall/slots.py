"""Gives each indexed memory a slot: its bit in an int that stands for a set of memories."""

from __future__ import annotations

import math
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from heapq import merge
from zlib import crc32

from ..records import Text
from .scores import as_set, slots_in

_LENGTH_PENALTY = 0.2  # twice the length, 13% less score
_USUAL_LENGTH = 10  # keys
_FREE = -1  # in place of a length
_COLUMNS = 4

TextOf = Callable[[int], Text | None]


class Slots:
    """What is in each slot. Reusing slots keeps sets small."""

    def __init__(self) -> None:
        self.of: dict[int, int] = {}  # by id
        self.ids = array("q")
        self.texts: dict[int, Text] = {}
        self.by_factor: defaultdict[float, int] = defaultdict(int)
        self.keys = 0  # of all texts, which is about the work that indexing them takes
        self._lengths = array("q")
        self._digests = array("q")
        self._free: list[int] = []
        # Slots are in the order of their ids, but for these.
        self._strays = 0
        self._highest_id = -1

    def set_of(self, ids: Iterable[int]) -> int:
        return as_set(map(self.of.__getitem__, ids), len(self.ids))

    def factor(self, slot: int) -> float:
        return _length_factor(self._lengths[slot])

    def newest_first(self, members: int) -> Iterator[int]:
        """So that ties fall the same way, in whatever order the index was filled."""
        if not (strays := members & self._strays):
            return slots_in(members)
        id_of = self.ids.__getitem__
        by_id = sorted(slots_in(strays), key=id_of, reverse=True)
        return merge(slots_in(members ^ strays), by_id, key=id_of, reverse=True)

    def fill(self, id_: int, text: Text, length: int) -> int:
        """A memory that has a slot keeps it."""
        if (slot := self.of.get(id_)) is None:
            slot = self.of[id_] = self._claim(id_)
        else:
            self._empty(slot)
        self.ids[slot], self.texts[slot] = id_, text
        self._lengths[slot], self._digests[slot] = length, _digest(text)
        self.by_factor[self.factor(slot)] |= 1 << slot
        self.keys += length
        return slot

    def release(self, id_: int) -> int:
        slot = self.of.pop(id_)
        self._empty(slot)
        self._free.append(slot)
        return slot

    def to_bytes(self, without: Iterable[int]) -> bytes:
        """`without` are slots to be stored as free."""
        columns = [self.ids[:], self._lengths[:], self._digests[:]]
        for slot in (*self._free, *without):
            for column in columns:
                column[slot] = _FREE
        strays = self._strays.to_bytes(len(self.ids) * self.ids.itemsize, "little")
        return b"".join((*map(bytes, columns), strays))

    @classmethod
    def from_bytes(cls, data: bytes, text_of: TextOf) -> tuple[Slots, list[int]]:
        """Also the slots that it freed, because their memories have gone or read differently."""
        self, size = cls(), len(data) // _COLUMNS
        self.ids, self._lengths, self._digests = (
            array("q", data[at * size : (at + 1) * size]) for at in range(_COLUMNS - 1)
        )
        self._strays = int.from_bytes(data[(_COLUMNS - 1) * size :], "little")
        self._highest_id = max(self.ids, default=-1)
        stale: list[int] = []
        by_factor: defaultdict[float, list[int]] = defaultdict(list)
        for slot, (id_, length) in enumerate(zip(self.ids, self._lengths, strict=True)):
            if length == _FREE:
                self._free.append(slot)
            elif (text := text_of(id_)) and _digest(text) == self._digests[slot]:
                self.of[id_], self.texts[slot] = slot, text
                self.keys += length
                by_factor[_length_factor(length)].append(slot)
            else:
                stale.append(slot)
        self._free += stale
        for factor, slots in by_factor.items():
            self.by_factor[factor] = as_set(slots, len(self.ids))
        return self, stale

    def _claim(self, id_: int) -> int:
        slot = self._free.pop() if self._free else len(self.ids)
        if slot < len(self.ids) or id_ < self._highest_id:
            self._strays |= 1 << slot
        if slot == len(self.ids):
            for column in (self.ids, self._lengths, self._digests):
                column.append(_FREE)
        self._highest_id = max(self._highest_id, id_)
        return slot

    def _empty(self, slot: int) -> None:
        del self.texts[slot]
        self.by_factor[self.factor(slot)] ^= 1 << slot
        self.keys -= self._lengths[slot]


@cache
def _length_factor(length: int) -> float:
    """A long memory matches more by chance. Lengths are rounded so that there are few factors."""
    doublings = round(2 * math.log2(max(length, 2) / _USUAL_LENGTH)) / 2
    return math.pow(2, -_LENGTH_PENALTY * doublings)


def _digest(text: Text) -> int:
    return crc32(f"{text.title}\0{text.body}".encode("utf-8", "surrogatepass"))
