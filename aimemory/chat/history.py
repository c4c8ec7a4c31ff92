"""The latest messages of the channels where the bot talks, kept current from the gateway.

A channel is fetched once. After that a reply needs no call to Discord for its context.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field

import discord

from .recent import Recent

Channel = (
    discord.TextChannel
    | discord.VoiceChannel
    | discord.StageChannel
    | discord.Thread
    | discord.DMChannel
)

MAX_CHANNELS = 250
# Beyond `history`: room for the question, and for commands and notices, which are left out.
_SPARE = 15


@dataclass(slots=True)
class Seen:
    message: discord.Message
    answers: discord.Message | None  # the message that it replies to
    deleted: bool = False
    extras: str | None = None  # embeds, forwards and attachments as text, once they have been read

    @classmethod
    def of(cls, message: discord.Message) -> Seen:
        return cls(message, replied_to(message))


def replied_to(message: discord.Message) -> discord.Message | None:
    reference = message.reference
    if reference is None or reference.type is not discord.MessageReferenceType.default:
        return None
    target = reference.resolved or reference.cached_message
    return target if isinstance(target, discord.Message) else None


@dataclass
class _Window:
    size: int
    fetched: bool = False
    seen: dict[int, Seen] = field(default_factory=dict)
    gone: set[int] = field(default_factory=set)  # deleted before the fetch came back

    def add(self, message: discord.Message) -> Seen:
        seen = self.seen.get(message.id)
        if seen is None:
            seen = self.seen[message.id] = Seen.of(message)
            if len(self.seen) > self.size:
                del self.seen[min(self.seen)]
        return seen


class History:
    def __init__(self) -> None:
        self._windows: Recent[int, _Window] = Recent(MAX_CHANNELS)

    def note(self, message: discord.Message) -> None:
        if window := self._windows.get(message.channel.id):
            window.add(message)

    def watch(self, message: discord.Message, count: int) -> Seen:
        """Follow this message's channel from now on."""
        return self._window(message.channel.id, count).add(message)

    async def recent(self, channel: Channel, count: int) -> list[Seen]:
        """Oldest first, and somewhat more than `count`. Raises what Discord raises."""
        window = self._window(channel.id, count)
        if count and not window.fetched:
            async for message in channel.history(limit=min(window.size, 100)):
                if message.id not in window.gone:
                    window.add(message)
            window.fetched = True
            window.gone.clear()
        return self.known(channel)

    def known(self, channel: Channel) -> list[Seen]:
        window = self._windows.get(channel.id)
        return [window.seen[id_] for id_ in sorted(window.seen)] if window else []

    def edited(self, message: discord.Message) -> None:
        window = self._windows.get(message.channel.id)
        for seen in window.seen.values() if window else ():
            if seen.message.id == message.id:
                seen.message, seen.extras = message, None
            elif seen.answers and seen.answers.id == message.id:
                seen.answers = message

    def deleted(self, channel_id: int, ids: Collection[int]) -> None:
        window = self._windows.get(channel_id)
        if window is None:
            return
        if not window.fetched and len(window.gone) < 1000:
            window.gone.update(ids)
        for id_, seen in list(window.seen.items()):
            if id_ in ids:
                window.seen.pop(id_).deleted = True
            elif seen.answers and seen.answers.id in ids:
                seen.answers = None
        if len(window.seen) <= window.size - _SPARE:
            window.fetched = window.fetched and len(ids) == 1  # refill after a purge

    def clear(self) -> None:
        self._windows.clear()

    def _window(self, channel_id: int, count: int) -> _Window:
        window = self._windows.get(channel_id) or _Window(count + _SPARE)
        if window.size < count + _SPARE:
            window.size, window.fetched = count + _SPARE, False
        self._windows[channel_id] = window
        return window
