"""Settings that take free text, or a list of words."""

from __future__ import annotations

import re
from dataclasses import dataclass

import discord

from ...base.i18n import _
from ...net.addresses import host_entry
from ...net.failures import ServiceError
from .kind import ROOM, Kind, Unfit, listed, quoted


class Address(Kind):
    """A URL. Only its shape is checked here: the live test judges the rest."""

    def expected(self) -> str:
        return _("a URL like `https://search.example.org`, or `off`")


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

    def shown(self, value: str, room: int = ROOM) -> str:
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

    def shown(self, value: tuple[str, ...], room: int = ROOM) -> str:
        return listed([quoted(word) for word in value], room)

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
