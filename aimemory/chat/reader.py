"""Reads a model's answer within bounds, without holding up the event loop."""

from __future__ import annotations

import asyncio
from collections.abc import Collection
from dataclasses import replace
from functools import partial

from .answer import Answer, read_answer
from .answer.markdown import close_fence
from .prompt import Prompt

MAX_ANSWER = 16_000
_MAX_RAW = 4 * MAX_ANSWER  # reasoning comes on top
# At worst, reading takes 3 µs a character. Up to here that is not worth the trip to a thread.
_SHORT = 2000


async def read(raw: str, asked: Prompt, own_names: Collection[str] = ()) -> Answer:
    work = partial(
        read_answer,
        raw[:_MAX_RAW],
        own_names=own_names,
        speakers=asked.transcript.names,
        said=[line.said for line in asked.transcript.talk],
        question=asked.transcript.asked,
    )
    answer = work() if len(raw) <= _SHORT else await asyncio.to_thread(work)
    if len(answer.text) <= MAX_ANSWER:
        return answer
    return replace(answer, text=close_fence(answer.text[:MAX_ANSWER]))
