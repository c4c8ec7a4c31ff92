"""Settings that take a number, a length of time or money."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

import discord
from redbot.core import commands

from ...base.i18n import _
from .kind import Kind, Unfit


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
