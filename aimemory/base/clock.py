"""The time, from discord.py, whose clock a simulated Discord can move."""

from datetime import datetime, tzinfo

import discord

_LAST_DAY = 253_402_214_400  # 9999-12-31, which spreadsheets write for "never"


def now() -> float:
    return discord.utils.utcnow().timestamp()


def in_zone(moment: float, zone: tzinfo) -> datetime:
    """Held to the last day that every time zone can name."""
    return datetime.fromtimestamp(min(moment, _LAST_DAY), zone)
