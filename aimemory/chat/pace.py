"""How often the bot may speak uncalled, react, or repeat a notice. Held in memory only."""

from __future__ import annotations

from dataclasses import dataclass

from discord.app_commands import Cooldown

from .. import clock
from ..settings.declared import ServerSettings
from .recent import Recent

NOTICE_SECONDS = 60
REACTIONS_PER_MINUTE = 3


@dataclass
class Lull:
    """The stretch since the bot last spoke in a channel."""

    since: float
    messages: int = 0


class Pace:
    def __init__(self) -> None:
        self._started = clock.now()
        self._lulls: Recent[int, Lull] = Recent(20_000)
        self._answered: Recent[tuple[int, int], float] = Recent()
        self._noticed: Recent[tuple[int, int, str], float] = Recent()
        self._reactions: Recent[int, Cooldown] = Recent()

    def lull(self, channel_id: int) -> Lull:
        return self._lulls.get(channel_id) or Lull(self._started)

    def count_message(self, channel_id: int) -> None:
        lull = self._lulls[channel_id] = self.lull(channel_id)
        lull.messages += 1

    def may_join_in(self, channel_id: int, settings: ServerSettings) -> bool:
        lull = self.lull(channel_id)
        waited = clock.now() - lull.since >= settings.spontaneouswait
        return waited and lull.messages >= settings.spontaneousmessages

    def end_lull(self, channel_id: int) -> None:
        self._lulls[channel_id] = Lull(clock.now())

    def answered(self, channel_id: int, user_id: int) -> None:
        self._answered[channel_id, user_id] = clock.now()

    def is_follow_up(self, channel_id: int, user_id: int, settings: ServerSettings) -> bool:
        answered = self._answered.get((channel_id, user_id)) if settings.followup else None
        return answered is not None and clock.now() - answered <= settings.followup

    def take_notice(self, channel_id: int, user_id: int, text: str) -> bool:
        key = (channel_id, user_id, text)
        if clock.now() - self._noticed.get(key, 0) < NOTICE_SECONDS:
            return False
        self._noticed[key] = clock.now()
        return True

    def take_reaction(self, channel_id: int) -> bool:
        bucket = self._reactions.get(channel_id) or Cooldown(REACTIONS_PER_MINUTE, 60)
        self._reactions[channel_id] = bucket
        return bucket.update_rate_limit(clock.now()) is None
