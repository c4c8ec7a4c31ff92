"""The time, from discord.py, whose clock a simulated Discord can move."""

import discord


def now() -> float:
    return discord.utils.utcnow().timestamp()
