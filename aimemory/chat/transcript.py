"""The conversation as the model reads it: who said what, when, and in answer to whom."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

import discord

from ..core import Core
from ..mentions import with_names
from ..reasons import Declined, Reason
from ..settings.declared import ServerSettings
from . import consent, content
from .answer import defuse
from .call import Author, Call
from .history import DISCORD_ERRORS, History, Seen
from .speech import said_in

_QUOTE_LENGTH = 160
_MAX_ROLES = 5
_MAX_BURST = 5
_IMAGE_LOOKBACK = 3
# What gives a line its structure may not appear in a name.
_NAME_FILTER = str.maketrans(dict.fromkeys('[]():;#@|"［］（）：；＃＠｜', " "))


@dataclass(frozen=True, slots=True)
class Line:
    label: int
    when: str
    who: str
    quote: str  # the message that it answers, for when that one is not shown
    said: str
    extras: str
    message: discord.Message | None
    answers: int | None = None  # that message's label


@dataclass
class Transcript:
    talk: list[Line] = field(default_factory=list)
    question: list[Line] = field(default_factory=list)
    names: set[str] = field(default_factory=set)
    images: list[discord.Attachment] = field(default_factory=list)  # the most wanted first

    @property
    def asked(self) -> str:
        return "\n".join(line.said for line in self.question)


def plain_name(name: str) -> str:
    return " ".join(name.translate(_NAME_FILTER).split())


class Transcriber:
    def __init__(self, core: Core, call: Call, settings: ServerSettings) -> None:
        self._core = core
        self._call = call
        self._settings = settings
        self._transcript = Transcript()
        self._labels: dict[int, int] = {}
        self._described: dict[tuple[int, str], str] = {}
        self._words: dict[int, str | None] = {}
        self._prefixes: Sequence[str] = ()
        self._withheld_forwards: set[int] = set()

    async def read(self, history: History) -> Transcript:
        call, transcript = self._call, self._transcript
        self._prefixes = await self._core.bot.get_valid_prefixes(call.guild)
        recent = await self._recent(history)
        asking = {
            seen.message.id: seen
            for seen in call.messages[-_MAX_BURST:]
            if not seen.deleted and self._said(seen.message) is not None
        }
        if not asking and not call.text:
            raise Declined(Reason.DELETED)
        talk = [
            seen
            for seen in recent
            if seen.message.id not in asking
            and (said := self._said(seen.message)) is not None
            and (said or content.has_extras(seen.message))
        ]
        talk = talk[max(len(talk) - self._settings.history, 0) :]
        everything = sorted([*talk, *asking.values()], key=lambda seen: seen.message.id)
        self._labels = {seen.message.id: label for label, seen in enumerate(everything, 1)}
        unread = [s for s in everything if s.extras is None and content.has_extras(s.message)]
        if unread:
            await asyncio.gather(*map(self._read_extras, unread))
        for message in (seen.message for seen in everything if seen.message.message_snapshots):
            if await consent.withholds_forward(self._core, message):
                self._withheld_forwards.add(message.id)
        transcript.talk = [self._line(seen) for seen in talk]
        transcript.question = [self._asking(seen) for seen in asking.values()]
        transcript.question = transcript.question or [self._typed_line()]
        if self._settings.images:
            transcript.images = self._images(list(asking.values()), talk)
        return transcript

    async def _recent(self, history: History) -> list[Seen]:
        channel = self._call.channel
        try:
            if (
                channel.guild is None
                or channel.permissions_for(channel.guild.me).read_message_history
            ):
                return await history.recent(channel, self._settings.history)
        except DISCORD_ERRORS:
            pass
        self._call.notes.append(Declined(Reason.NO_HISTORY))
        return history.known(channel)

    def _said(self, message: discord.Message) -> str | None:
        if message.id not in self._words:
            self._words[message.id] = self._readable_words(message)
        return self._words[message.id]

    def _readable_words(self, message: discord.Message) -> str | None:
        if consent.withholds(self._core, message, self._call.author.id):
            return None
        return said_in(self._core.bot, message, self._prefixes)

    async def _read_extras(self, seen: Seen) -> None:
        seen.extras = await content.read_extras(seen.message)

    def _forwards(self, message: discord.Message) -> str:
        if not message.message_snapshots:
            return ""
        if message.id in self._withheld_forwards:
            return "(forwarded a message that you may not read)"
        return content.read_forwards(message)

    def _line(self, seen: Seen) -> Line:
        message = seen.message
        zone = self._settings.timezone
        if seen.when[0] != zone:
            seen.when = zone, self._when(message.created_at)
        return Line(
            self._labels[message.id],
            seen.when[1],
            self._who(message.author, webhook=message.webhook_id is not None),
            self._quote(seen.answers),
            with_names(self._said(message) or "", message.guild, message.mentions),
            "\n".join(filter(None, [self._forwards(message), seen.extras])),
            message,
            self._labels.get(seen.answers.id) if seen.answers else None,
        )

    def _asking(self, seen: Seen) -> Line:
        """Without the mention that called the bot, which small models take for the subject."""
        line, guild = self._line(seen), self._call.guild
        name = guild.me.display_name if guild else ""
        rest = line.said.removeprefix(f"@{name} ").strip() if name else ""
        return replace(line, said=rest) if rest else line

    def _typed_line(self) -> Line:
        call = self._call
        when, said = self._when(discord.utils.utcnow()), with_names(call.text, call.guild)
        return Line(len(self._labels) + 1, when, self._who(call.author), "", said, "", None)

    def _when(self, moment: datetime) -> str:
        return moment.astimezone(self._settings.zone).strftime("%a %Y-%m-%d %H:%M")

    def _who(self, author: Author, *, webhook: bool = False) -> str:
        key = (author.id, author.name)  # one webhook can speak under many names
        if key not in self._described:
            guild = self._call.guild
            self._described[key] = self._describe(
                (guild.get_member(author.id) if guild else None) or author, webhook
            )
        return self._described[key]

    def _describe(self, author: Author, webhook: bool) -> str:
        name = plain_name(author.display_name) or plain_name(author.name)
        if author == self._core.bot.user:
            return f"{name} (you)"
        self._transcript.names |= {name, author.name}
        if author.bot or webhook:
            return f"{name} (a bot)"
        held = author.roles[:0:-1][:_MAX_ROLES] if isinstance(author, discord.Member) else []
        roles = f"; roles: {', '.join(plain_name(role.name) for role in held)}" if held else ""
        return f"{name} (@{plain_name(author.name)}{roles})"

    def _quote(self, target: discord.Message | None) -> str:
        said = self._said(target) if target else None
        if target is None or said is None:
            return ""
        said = said or content.glimpse(target)
        quote = " ".join(with_names(said, target.guild, target.mentions).split())
        quote = defuse(quote[:_QUOTE_LENGTH].replace('"', "'"))
        who = self._who(target.author, webhook=target.webhook_id is not None)
        return f'{who}, who wrote "{quote}"'

    def _images(self, asking: list[Seen], talk: list[Seen]) -> list[discord.Attachment]:
        messages = [seen.message for seen in reversed(asking)]
        messages += [s.answers for s in asking if s.answers and self._said(s.answers) is not None]
        messages += [seen.message for seen in reversed(talk[-_IMAGE_LOOKBACK:])]
        return list(dict.fromkeys(image for each in messages for image in content.images_in(each)))
