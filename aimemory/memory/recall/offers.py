"""Decides which memories a reply is offered, within its share of the prompt."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from heapq import nsmallest
from itertools import accumulate, islice
from typing import Literal

from ...base import tokens
from ..records import Memory
from .excerpt import excerpt, size
from .index import Match

_OVERHEAD = 6  # the id and the punctuation around a memory in the prompt
_SHORTEST_EXCERPT = 24  # less than a sentence would mislead

Reason = Literal["all", "pinned", "speaker", "named", "relevant"]


@dataclass(frozen=True, slots=True)
class Offer:
    memory: Memory
    body: str
    excerpt: bool
    reason: Reason
    match: Match | None


def all_fit(active: Mapping[int, Memory], budget: int) -> bool:
    if len(active) * _OVERHEAD > budget:
        return False
    return all(total <= budget for total in accumulate(map(_cost, active.values())))


def select(
    active: Mapping[int, Memory],
    pinned: Collection[int],
    ranked: Sequence[Match],
    *,
    budget: int,
    count: int,
    question: str,
) -> list[Offer]:
    """All memories if they fit; else pinned ones in half the budget, then `count` relevant ones."""
    matches = {match.id: match for match in ranked if match.id in active}
    if all_fit(active, budget):
        return [Offer(active[i], active[i].text.body, False, "all", None) for i in sorted(active)]
    offers = _pinned_offers(active, pinned, matches, budget // 2, question)
    taken = {offer.memory.id for offer in offers}
    room = budget - sum(_cost(offer.memory, offer.body) for offer in offers)
    relevant = list(islice((active[i] for i in matches if i not in taken), max(count, 0)))
    return [*offers, *_relevant_offers(relevant, matches, room, question)]


def _pinned_offers(
    active: Mapping[int, Memory],
    pinned: Collection[int],
    matches: Mapping[int, Match],
    room: int,
    question: str,
) -> list[Offer]:
    """When not all pins fit, the relevant ones go first, and then the oldest."""
    oldest = [i for i in nsmallest(room // _OVERHEAD, pinned) if i in active and i not in matches]
    offers, too_long = [], []
    for i in [*(i for i in matches if i in pinned), *oldest]:
        memory = active[i]
        if (cost := _cost(memory)) <= room:
            offers.append(Offer(memory, memory.text.body, False, "pinned", matches.get(i)))
            room -= cost
        elif i not in matches:  # a relevant one finds more room among the relevant
            too_long.append(memory)
    if too_long and (part := _excerpt(too_long[0], question, room)):
        offers.append(Offer(too_long[0], part, True, "pinned", None))
    # A steady order keeps the start of the prompt the same, which providers cache.
    return sorted(offers, key=lambda offer: offer.memory.id)


def _relevant_offers(
    memories: Sequence[Memory], matches: Mapping[int, Match], room: int, question: str
) -> Iterator[Offer]:
    costs = [_cost(memory) for memory in memories]
    for place, memory in enumerate(memories):
        body, cut = memory.text.body, costs[place] > room
        if cut:
            # An excerpt leaves up to half of the room to the memories after it.
            kept = min(sum(costs[place + 1 :]), room // 2)
            body = _excerpt(memory, question, room - kept) or _excerpt(memory, question, room)
        if body:
            yield Offer(memory, body, cut, "relevant", matches[memory.id])
            room -= _cost(memory, body)


def _excerpt(memory: Memory, question: str, room: int) -> str:
    room -= _cost(memory, "")
    return excerpt(memory.text.body, question, room) if room >= _SHORTEST_EXCERPT else ""


def _cost(memory: Memory, body: str | None = None) -> int:
    text = memory.text
    return _OVERHEAD + tokens.estimate(text.title) + size(text.body if body is None else body)
