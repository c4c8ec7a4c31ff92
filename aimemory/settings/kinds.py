"""The kinds of value that a setting can have: how each is typed, checked and shown."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, Protocol

import discord
from babel.core import get_global
from dateutil import tz
from rapidfuzz import process, utils
from redbot.core import commands

from ..base.errors import Refusal
from ..base.i18n import _
from ..memory.records import storable
from ..net.addresses import host_entry
from ..net.failures import ServiceError

OFF = ("off", "none", "no", "false", "disable", "disabled")
_ON = ("on", "yes", "true", "enable", "enabled")
_MENTION = re.compile(r"<(?:#|@&)(\d+)>|https://[\w.]*discord(?:app)?\.com/channels/\d+/(\d+)/?")
_ROOM = 1200  # leaves a part of one message for the sentence around a value


@dataclass
class BadValue(Refusal):
    """A setting does not take that value."""

    name: str
    expected: str
    suggestion: str | None = None


class Unfit(ValueError):
    """Text that a kind cannot read. `Setting.parse` turns it into `BadValue`."""

    def __init__(self, suggestion: str | None = None) -> None:
        self.suggestion = suggestion


def closest(typed: str, names: Iterable[str]) -> str | None:
    match = process.extractOne(
        typed[:100], list(names), processor=utils.default_process, score_cutoff=75
    )
    return match[0] if match else None


def can_read(member: discord.Member, channel: discord.abc.GuildChannel) -> bool:
    allowed = channel.permissions_for(member)
    is_voice = isinstance(channel, discord.VoiceChannel | discord.StageChannel)
    return (
        allowed.view_channel and allowed.read_message_history and (allowed.connect or not is_voice)
    )


def _quoted(text: str) -> str:
    return f"`{text.replace('`', 'ˋ')}`"


def _listed(items: Sequence[str], room: int) -> str:
    """Whole items only, since half a mention or an open backtick would garble the rest."""
    fitting = sum(end <= room for end in accumulate(len(item) + 1 for item in items))
    more = [f"+{len(items) - fitting}"] if fitting < len(items) else []
    return " ".join([*items[:fitting], *more]) or _("none")


class Kind:
    """One line of text, and the base of the other kinds. `off` says what `off` is stored as."""

    can_be_off = True
    off: object = ""

    def parse(self, typed: str, member: discord.Member | None) -> Any:
        typed = storable(typed).strip()
        if self.can_be_off and typed.casefold() in (*OFF, ""):
            return self.off
        return self._parse(typed, member)

    def _parse(self, typed: str, member: discord.Member | None) -> Any:
        if len(typed) > 200 or len(typed.split()) != 1:
            raise Unfit
        return typed

    def typed(self, value: Any) -> str:
        """The text that `parse` reads as this value."""
        return "off" if self.can_be_off and value == self.off else self._typed(value)

    def _typed(self, value: Any) -> str:
        return str(value)

    def shown(self, value: Any, room: int = _ROOM) -> str:
        """Markup of about `room` characters at most."""
        return _quoted(self.typed(value))

    def expected(self) -> str:
        return _("one word of up to 200 characters, or `off`")

    def choices(self) -> Collection[str]:
        return ("off",) if self.can_be_off else ()


class Address(Kind):
    """A URL. Only its shape is checked here: the live test judges the rest."""

    def expected(self) -> str:
        return _("a URL like `https://search.example.org`, or `off`")


class Switch(Kind):
    """On or off."""

    off = False

    def _parse(self, typed: str, member: discord.Member | None) -> bool:
        if typed.casefold() not in _ON:
            raise Unfit
        return True

    def _typed(self, value: bool) -> str:
        return "on"

    def expected(self) -> str:
        return _("`on` or `off`")

    def choices(self) -> Collection[str]:
        return ("on", "off")


@dataclass
class Choice(Kind):
    """One of a few words."""

    options: tuple[str, ...]
    off = "off"

    def _parse(self, typed: str, member: discord.Member | None) -> str:
        if typed.casefold() not in self.options:
            raise Unfit(closest(typed, self.options))
        return typed.casefold()

    def expected(self) -> str:
        return _("one of {options}", options=", ".join(f"`{each}`" for each in self.options))

    def choices(self) -> Collection[str]:
        return self.options


@dataclass
class Whole(Kind):
    """A whole number within bounds."""

    least: int
    most: int
    can_be_off: bool = False
    off = None

    def _parse(self, typed: str, member: discord.Member | None) -> int:
        typed = re.sub(r"(?<=\d)[kK]\Z", "000", typed)  # model cards say "32k"
        # A separator counts only between thousands: "1,5" is not fifteen.
        if not re.fullmatch(r"\d{1,12}|\d{1,3}([,_ ]\d{3}){1,3}", typed):
            raise Unfit
        return self._bounded(int(re.sub(r"\D", "", typed)))

    def _bounded(self, value: int) -> int:
        if not self.least <= value <= self.most:
            raise Unfit
        return value

    def expected(self) -> str:
        if self.can_be_off:
            return _("a whole number from {a} to {b}, or `off`", a=self.least, b=self.most)
        return _("a whole number from {a} to {b}", a=self.least, b=self.most)


class Seconds(Whole):
    """A length of time. Where it can be off, that is 0."""

    off: Any = 0

    def _parse(self, typed: str, member: discord.Member | None) -> int:
        if re.fullmatch(r"\d{1,12}", typed):
            return self._bounded(int(typed))
        try:
            length = commands.parse_timedelta(typed[:50])
        except commands.BadArgument as error:
            raise Unfit from error
        if length is None:
            raise Unfit
        return self._bounded(int(length.total_seconds()))

    def _typed(self, value: int) -> str:
        units = ((86400, "d"), (3600, "h"), (60, "m"), (1, "s"))
        return next(f"{value // size}{unit}" for size, unit in units if value % size == 0)

    def expected(self) -> str:
        most = self.typed(self.most)
        return _("seconds or a time like `10m`, from `{a}` to `{b}`", a=self.least, b=most)


@dataclass
class Number(Kind):
    """A number within bounds, which may have decimals."""

    least: float
    most: float
    off = None

    def _parse(self, typed: str, member: discord.Member | None) -> float:
        if not re.fullmatch(r"\d{1,6}(\.\d{1,4})?|\.\d{1,4}", typed):
            raise Unfit
        if not self.least <= float(typed) <= self.most:
            raise Unfit
        return float(typed)

    def _typed(self, value: float) -> str:
        return f"{value:g}"

    def expected(self) -> str:
        return _("a number from {a} to {b} like `0.7`, or `off`", a=self.least, b=self.most)


class Money(Kind):
    """An amount in US dollars."""

    off = None

    def _parse(self, typed: str, member: discord.Member | None) -> float:
        if not re.fullmatch(r"\$?(\d{1,6}(\.\d{1,8})?|\.\d{1,8})", typed):
            raise Unfit
        return float(typed.removeprefix("$"))

    def _typed(self, value: float) -> str:
        return f"${value:.8f}".rstrip("0").rstrip(".")

    def expected(self) -> str:
        return _("an amount in US dollars like `2.50`, or `off`")


class Zone(Kind):
    """A time zone, by name or as an offset from UTC."""

    can_be_off = False

    def _parse(self, typed: str, member: discord.Member | None) -> str:
        if offset := re.fullmatch(r"(?i)(?:utc|gmt) ?([+-])0?(\d\d?)(?::00)?", typed):
            # The zone database writes these with the opposite sign.
            typed = f"Etc/GMT{'-' if offset[1] == '+' else '+'}{offset[2]}"
        name = {name.casefold(): name for name in self.choices()}.get(typed.casefold())
        if name is None or tz.gettz(name) is None:
            raise Unfit(
                closest(
                    typed, (each for each in self.choices() if "/" in each and "Etc/" not in each)
                )
            )
        return name

    def _typed(self, value: str) -> str:
        return value.replace("Etc/GMT-", "UTC+").replace("Etc/GMT+", "UTC-")

    def expected(self) -> str:
        return _("a time zone like `Asia/Seoul` or `UTC`")

    def choices(self) -> Collection[str]:
        offsets = (f"Etc/GMT{hours:+}" for hours in range(-14, 13))
        return sorted(
            {"UTC", *offsets, *get_global("zone_territories"), *get_global("zone_aliases")}
        )


@dataclass
class Prose(Kind):
    """Free text of limited length."""

    most: int

    def _parse(self, typed: str, member: discord.Member | None) -> str:
        if len(typed) > self.most:
            raise Unfit
        return typed

    def typed(self, value: str) -> str:
        return value

    def shown(self, value: str, room: int = _ROOM) -> str:
        text = discord.utils.escape_markdown(value) or _("not set")
        return text if len(text) <= room else text[: room - 1].rstrip("\\") + "…"

    def expected(self) -> str:
        return _("text of up to {most} characters", most=self.most)


@dataclass
class Words(Kind):
    """Words or phrases, separated by commas."""

    most: int
    longest: int
    off = ()

    def _parse(self, typed: str, member: discord.Member | None) -> tuple[str, ...]:
        words = (
            " ".join(word.casefold().split()).strip('"“”') for word in re.split(r"[,\n]", typed)
        )
        unique = tuple(dict.fromkeys(filter(None, words)))
        if len(unique) > self.most or any(len(word) > self.longest for word in unique):
            raise Unfit
        return unique

    def _typed(self, value: tuple[str, ...]) -> str:
        return ", ".join(value)

    def shown(self, value: tuple[str, ...], room: int = _ROOM) -> str:
        return _listed([_quoted(word) for word in value], room)

    def expected(self) -> str:
        return _(
            "up to {most} entries of {longest} characters, separated by commas, or `off`",
            most=self.most,
            longest=self.longest,
        )


class Servers(Words):
    """Server ids, or `all`."""

    def _parse(self, typed: str, member: discord.Member | None) -> tuple[str, ...]:
        words = super()._parse(",".join(typed.split()), member)
        here = {"here": str(member.guild.id)} if member else {}
        words = tuple(dict.fromkeys(here.get(word, word) for word in words))
        if not all(word == "all" or word.isdecimal() for word in words):
            raise Unfit
        return words

    def expected(self) -> str:
        return _("server ids, `here`, `all` or `off`")


class Hosts(Words):
    """Host names, each with an optional port. A pasted URL counts as its host and port."""

    def _parse(self, typed: str, member: discord.Member | None) -> tuple[str, ...]:
        words = super()._parse(",".join(typed.split()), member)
        try:
            return tuple(dict.fromkeys(map(host_entry, words)))
        except ServiceError:
            raise Unfit from None

    def expected(self) -> str:
        return _("up to {most} hosts like `localhost:11434` or `nas.lan`, or `off`", most=self.most)


class _Named(Protocol):
    @property
    def id(self) -> int: ...
    @property
    def name(self) -> str: ...


@dataclass
class Mentions(Kind):
    """Roles or channels, as mentions, ids or names."""

    most: int = 500
    off = ()
    sigil = ""

    def candidates(self, guild: discord.Guild) -> Iterable[_Named]:
        raise NotImplementedError

    def known_to(self, member: discord.Member) -> Iterable[_Named]:
        """The candidates whose names this person may learn."""
        return self.candidates(member.guild)

    def _parse(self, typed: str, member: discord.Member | None) -> tuple[int, ...]:
        if member is None:
            raise Unfit
        return self.named(typed, member)

    def named(self, typed: str, member: discord.Member) -> tuple[int, ...]:
        """Unlike `parse`, this reads `off` as a name."""
        visible = list(self.known_to(member))[::-1]  # of two with one name, the first wins
        known = {each.name.casefold(): each.id for each in visible}
        known |= {each.name: each.id for each in visible}
        known |= {str(each.id): each.id for each in self.candidates(member.guild)}

        def find(word: str) -> int | None:
            word = word.strip().lstrip("#@")
            return known.get(word) or known.get(word.casefold())

        ids = []
        for part in _MENTION.sub(lambda found: f",{found[1] or found[2]},", typed).split(","):
            for word in [part] if find(part) else part.split():
                if (id_ := find(word)) is None:
                    raise Unfit(closest(word, (each.name for each in visible)))
                ids.append(id_)
        if not 0 < len(set(ids)) <= self.most:
            raise Unfit
        return tuple(dict.fromkeys(ids))

    def _typed(self, value: tuple[int, ...]) -> str:
        return " ".join(f"<{self.sigil}{id_}>" for id_ in value)

    def shown(self, value: tuple[int, ...], room: int = _ROOM) -> str:
        return _listed(self._typed(value).split(), room)


class Roles(Mentions):
    """Roles of the server."""

    sigil = "@&"

    def candidates(self, guild: discord.Guild) -> Iterable[_Named]:
        return guild.roles[1:]

    def expected(self) -> str:
        return _("roles of this server, or `off`")


class Channels(Mentions):
    """Channels of the server in which people can write."""

    sigil = "#"

    def candidates(self, guild: discord.Guild) -> Iterable[discord.abc.GuildChannel]:
        return (*guild.text_channels, *guild.forums, *guild.voice_channels, *guild.stage_channels)

    def known_to(self, member: discord.Member) -> Iterable[_Named]:
        return (each for each in self.candidates(member.guild) if can_read(member, each))

    def expected(self) -> str:
        return _("channels of this server (a thread follows its parent), or `off`")


class Forums(Channels):
    """Forum channels of the server."""

    def candidates(self, guild: discord.Guild) -> Iterable[discord.abc.GuildChannel]:
        return guild.forums

    def expected(self) -> str:
        return _("forum channels of this server, or `off`")


class TextChannel(Channels):
    """One text channel."""

    def candidates(self, guild: discord.Guild) -> Iterable[discord.abc.GuildChannel]:
        return guild.text_channels

    def expected(self) -> str:
        return _("one text channel of this server, or `off`")
