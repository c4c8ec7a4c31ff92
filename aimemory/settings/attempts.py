"""Endpoints that were just tried and not saved, so that the next key finds the right one."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..base import clock
from .connection import Connection, Slot

# After this, `ai key` is for the working endpoint again, not for one that was given up.
_KEPT_SECONDS = 900


@dataclass(frozen=True)
class Attempt:
    """An endpoint that somebody tried to connect."""

    user_id: int
    guild_id: int | None  # None for the owner's slot
    slot: Slot
    wanted: Connection  # without a key, and without a model if none was picked yet
    needs_key: bool
    at: float = field(default_factory=lambda: clock.now())


class Attempts:
    """The recent attempts, one for each person and slot, in memory only."""

    def __init__(self) -> None:
        self._all: list[Attempt] = []

    def add(self, attempt: Attempt) -> None:
        self.drop(attempt.user_id, attempt.guild_id, attempt.slot)
        self._all.append(attempt)

    def drop(self, user_id: int, guild_id: int | None, slot: Slot, url: str = "") -> None:
        """This person's, and anybody's on `url`."""
        self._all = [
            each
            for each in self._recent()
            if (each.guild_id, each.slot) != (guild_id, slot)
            or (each.user_id != user_id and each.wanted.url != url)
        ]

    def meant_by(self, user_id: int, guild_id: int | None, slot: Slot) -> list[Attempt]:
        """What a key for this slot may be for: anybody's attempt on it, then their own on any."""
        recent = self._recent()
        others = [
            each
            for each in recent
            if each.user_id != user_id and (each.guild_id, each.slot) == (guild_id, slot)
        ]
        own = [
            each for each in recent if each.user_id == user_id and each.guild_id in (guild_id, None)
        ]
        return others + own

    def trusts(self, guild_id: int | None, slot: Slot, url: str) -> bool:
        """Whether the bot owner has just named this URL for this slot."""
        return any(
            each.wanted.trusted
            and (each.guild_id, each.slot, each.wanted.url) == (guild_id, slot, url)
            for each in self._recent()
        )

    def _recent(self) -> list[Attempt]:
        return [each for each in self._all if clock.now() - each.at < _KEPT_SECONDS]
