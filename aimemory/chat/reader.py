"""Reads a model's answer in the light of its prompt, without holding up the event loop."""

from __future__ import annotations

import asyncio
from collections.abc import Collection

from .answer import Answer, Cleaner, Shown, read_answer
from .prompt import Prompt

# Up to here, reading is not worth the trip to a thread.
_SHORT = 2000


async def read(raw: str, asked: Prompt, own_names: Collection[str] = ()) -> Answer:
    shown = _shown(asked, own_names)
    if len(raw) <= _SHORT:
        return read_answer(raw, shown)
    return await asyncio.to_thread(read_answer, raw, shown)


def cleaner(asked: Prompt, own_names: Collection[str] = ()) -> Cleaner:
    """For an answer that arrives in chunks."""
    return Cleaner(_shown(asked, own_names))


def _shown(asked: Prompt, own_names: Collection[str]) -> Shown:
    return Shown(
        asked.brief.directives,
        asked.user,
        {asked.brief.name, *own_names},
        asked.transcript.names,
        asked.transcript.asked,
        asked.memories,
        len(asked.results),
    )
