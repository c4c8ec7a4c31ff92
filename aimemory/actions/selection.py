"""Which memories a list holds, and in what order."""

from __future__ import annotations

import asyncio
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from ..memory.recall.lookalikes import lookalikes
from ..memory.records import Memory, Use
from ..memory.view import View

Trait = Literal["pinned", "expired", "unused", "duplicates", "restricted", "unrestricted"]
Order = Literal["newest", "oldest", "changed", "most_used", "last_used", "expiring"]

_SLICE = 500
# Lowest first. Equals stay newest first.
_SORT_KEYS: dict[Order, Callable[[Memory, Use | None], float]] = {
    "newest": lambda memory, use: not memory.pinned,
    "oldest": lambda memory, use: memory.id,
    "changed": lambda memory, use: -memory.written.at,
    "most_used": lambda memory, use: -use.count if use else 0,
    "last_used": lambda memory, use: -use.last if use else 0,
    "expiring": lambda memory, use: memory.text.expires or math.inf,
}


@dataclass(frozen=True)
class Selection:
    """Filters, which must all hold, and an order. The default is everything."""

    about: int | None = None
    places: tuple[int, ...] = ()  # a channel and its category, or a category
    traits: frozenset[Trait] = frozenset()
    order: Order = "newest"


async def selected(view: View, selection: Selection, now: int) -> tuple[list[int], dict[int, int]]:
    """The ids in order and, among likely duplicates, the memory that each resembles."""
    if selection == Selection():
        pinned = view.pinned
        return sorted(pinned, reverse=True) + sorted(set(view.active) - pinned, reverse=True), {}
    ids = sorted(view.concerning(selection.about) if selection.about else view.active, reverse=True)
    memories, keys, sort_key = [], {}, _SORT_KEYS[selection.order]
    for start in range(0, len(ids), _SLICE):
        for memory in filter(None, map(view.active.get, ids[start : start + _SLICE])):
            if _passes(memory, use := view.use_of(memory.id), selection, now):
                memories.append(memory)
                keys[memory.id] = sort_key(memory, use)
        await asyncio.sleep(0)
    if "duplicates" not in selection.traits:
        return sorted(keys, key=keys.__getitem__), {}
    groups = await lookalikes(memories, view.as_read)
    groups.sort(key=lambda group: keys[group[0]])
    twins = {id_: group[id_ == group[0]] for group in groups for id_ in group}
    return list(twins), twins


def _passes(memory: Memory, use: Use | None, selection: Selection, now: int) -> bool:
    text = memory.text
    if selection.places and not any(place in text.audience for place in selection.places):
        return False
    has = {
        "pinned": memory.pinned,
        "expired": text.has_expired(now),
        "unused": use is None,
        "restricted": bool(text.audience),
        "unrestricted": not text.audience,
    }
    return all(has.get(trait, True) for trait in selection.traits)
