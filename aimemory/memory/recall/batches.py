"""Feeds memories to an embedding server in portions that it accepts."""

from __future__ import annotations

from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable

from ...base import tokens
from ..records import Memory

_MOST_TEXTS = 64
_MOST_TOKENS = 8000  # bounds the time that one request takes on a small host
_SHORTEST = 100  # characters: a text refused at this length is not refused for its length
_HARMLESS = "hello"

Embed = Callable[[list[str]], Awaitable[list[list[float]]]]
Wanted = Callable[[Memory], bool]  # false once a memory has changed or gone


class BatchRefused(Exception):
    """The server would not take these texts, but may take fewer or shorter ones."""


def passage(memory: Memory) -> str:
    text = memory.text
    return f"{text.title}\n{text.body}" if text.title else text.body


class Batcher:
    """Remembers how many texts one model's server takes."""

    def __init__(self) -> None:
        self._size = _MOST_TEXTS

    async def run(
        self, waiting: deque[Memory], wanted: Wanted, embed: Embed
    ) -> AsyncIterator[list[tuple[Memory, list[float]]]]:
        """Batches of memories that are still wanted. A skipped one has an empty vector."""
        while batch := self._take(waiting, wanted):
            if len(batch) == 1:
                vectors = [await self._alone(batch[0], wanted, embed)]
            else:
                try:
                    vectors = await embed([passage(memory) for memory in batch])
                except BatchRefused:
                    self._size = len(batch) // 2
                    waiting.extendleft(reversed(batch))
                    continue
            yield [pair for pair in zip(batch, vectors, strict=True) if wanted(pair[0])]

    def _take(self, waiting: deque[Memory], wanted: Wanted) -> list[Memory]:
        batch: list[Memory] = []
        room = _MOST_TOKENS
        while waiting and len(batch) < self._size and room > 0:
            if wanted(memory := waiting.popleft()):
                batch.append(memory)
                room -= tokens.estimate(passage(memory))
        return batch

    async def _alone(self, memory: Memory, wanted: Wanted, embed: Embed) -> list[float]:
        text = passage(memory)
        while wanted(memory):
            try:
                (vector,) = await embed([text])
            except BatchRefused:
                # This text was at fault, so the refusals before it said nothing about the size.
                self._size = _MOST_TEXTS
                if text == passage(memory):
                    # A server that refuses everything ends the run here, with nothing skipped.
                    await embed([_HARMLESS])
                if len(text) <= _SHORTEST:
                    break
                text = text[: len(text) // 2]
            else:
                return vector
        return []
