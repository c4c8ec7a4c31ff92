"""The queue: one turn at a time in a channel, and one turn for a member's burst."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from .. import clock
from ..reasons import Declined, Reason
from .call import Call
from .recent import Recent

MAX_CALLS = 256
MAX_CALLS_PER_CHANNEL = 10
_MAX_MERGED = 20


@dataclass
class _Lane:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    calls: int = 0


class Lanes:
    def __init__(self) -> None:
        self._lanes: dict[int, _Lane] = {}
        self._calls = 0
        self._waiting: dict[tuple[int, int, bool], Call] = {}
        self._next_turn: Recent[tuple[int | None, int], float] = Recent()

    def is_busy(self, channel_id: int) -> bool:
        return channel_id in self._lanes

    def merge(self, call: Call) -> bool:
        """Add a call to one of the same member's that has not started yet."""
        earlier = self._waiting.get(_burst(call))
        if earlier is not None:
            earlier.messages[:] = [*earlier.messages, *call.messages][-_MAX_MERGED:]
        return earlier is not None

    @asynccontextmanager
    async def turn(self, call: Call, cooldown: int) -> AsyncIterator[None]:
        lane = self._lanes.get(call.channel.id) or _Lane()
        if self._calls >= MAX_CALLS or lane.calls >= MAX_CALLS_PER_CHANNEL:
            raise Declined(Reason.BUSY)
        self._lanes[call.channel.id] = lane
        self._calls += 1
        lane.calls += 1
        if call.messages and not call.spontaneous:
            self._waiting[_burst(call)] = call
        try:
            if cooldown and not call.spontaneous:
                await self._cool_down(call, cooldown)
            async with lane.lock:
                self._stop_merging(call)
                yield
        finally:
            self._stop_merging(call)
            self._calls -= 1
            lane.calls -= 1
            if not lane.calls:
                del self._lanes[call.channel.id]

    async def _cool_down(self, call: Call, cooldown: int) -> None:
        member, now = (call.guild_id, call.author.id), clock.now()
        start = max(now, self._next_turn.get(member, now))
        self._next_turn[member] = start + cooldown
        if start > now:
            await asyncio.sleep(start - now)

    def _stop_merging(self, call: Call) -> None:
        if self._waiting.get(_burst(call)) is call:
            del self._waiting[_burst(call)]


def _burst(call: Call) -> tuple[int, int, bool]:
    return call.channel.id, call.author.id, call.quick
