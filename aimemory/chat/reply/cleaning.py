"""Cleans a completion in the light of its prompt, without holding up the event loop."""

from __future__ import annotations

import asyncio
from collections.abc import Collection, Iterable
from dataclasses import replace

from ...llm.model import Citation, Completion
from ...net.websearch import Result
from ..answer import Answer, Shown, read_answer
from ..prompt import Prompt

_MAX_SOURCES = 3
# Up to here, reading is not worth the trip to a thread.
_SHORT = 2000


async def clean(completion: Completion, prompt: Prompt, own_names: Collection[str] = ()) -> Answer:
    raw, shown = completion.text, _shown_in(prompt, own_names)
    if len(raw) <= _SHORT:
        answer = read_answer(raw, shown)
    else:
        answer = await asyncio.to_thread(read_answer, raw, shown)
    cut_short = completion.truncated and answer.text and not answer.text.endswith("```")
    # A model may drop a passage's letter.
    named = [*answer.passages, *(id_ for id_ in answer.used if id_ not in prompt.memories)]
    return replace(
        answer,
        text=with_sources(answer.text + ("…" if cut_short else ""), completion.citations),
        used=tuple(id_ for id_ in answer.used if id_ in prompt.memories),
        passages=tuple(id_ for id_ in dict.fromkeys(named) if id_ in prompt.passages),
        cites_the_web=bool(completion.citations),
    )


def _shown_in(prompt: Prompt, own_names: Collection[str]) -> Shown:
    instructions, transcript = prompt.material.instructions, prompt.material.transcript
    return Shown(
        instructions.directives,
        prompt.user,
        {instructions.name, *own_names},
        transcript.names,
        transcript.asked,
        prompt.memories,
        len(prompt.results),
        prompt.passages,
    )


def with_sources(text: str, sources: Iterable[Citation | Result]) -> str:
    uncited = {each.url: each.title for each in sources if each.url not in text}
    links = [_link_to(url, title) for url, title in list(uncited.items())[:_MAX_SOURCES]]
    return f"{text}\n-# {' · '.join(links)}" if text and links else text


def _link_to(url: str, title: str) -> str:
    label = "".join(each for each in title[:50] if each not in "[]`*_~|<>\\").strip()
    # Discord does not draw a link whose label looks like an address.
    return f"[{label}](<{url}>)" if label and "://" not in label else f"<{url}>"
