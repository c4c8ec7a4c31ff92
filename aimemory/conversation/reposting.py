"""Pairs a member's deleted message with the copy that a proxy bot posted for it by webhook."""

from __future__ import annotations

import re
from collections import deque

import discord
from cachetools import LRUCache

from ..base import clock

Pair = tuple[discord.Message, discord.Message]  # the original, and its repost

PROXY_SECONDS = 15
_MAX_UNPAIRED = 8
# What the member typed around the text to choose a persona, such as `ann:` or brackets.
_MAX_TAG = 40
# A webhook cannot reply, so some proxies quote the message that was replied to.
_LEADING_QUOTE = re.compile(r"\A(?:> .*\n)+")


class RepostMatcher:
    """Matches deletions with reposts, which may arrive in either order."""

    def __init__(self) -> None:
        self._unpaired: LRUCache[int, deque[discord.Message]] = LRUCache(250)

    def posted(self, message: discord.Message) -> Pair | None:
        if message.interaction_metadata:  # the answer to a slash command has a webhook too
            return None
        return self._pair(message)

    def deleted(self, message: discord.Message) -> Pair | None:
        fresh = clock.now() - message.created_at.timestamp() <= 2 * PROXY_SECONDS
        return self._pair(message) if fresh and message.guild and not message.author.bot else None

    def _pair(self, message: discord.Message) -> Pair | None:
        unpaired = self._unpaired.get(message.channel.id) or deque(maxlen=_MAX_UNPAIRED)
        self._unpaired[message.channel.id] = unpaired
        for other in reversed(unpaired):
            pair = (other, message) if message.webhook_id else (message, other)
            if _is_repost(*pair):
                unpaired.remove(other)
                return pair
        unpaired.append(message)
        return None


def _is_repost(original: discord.Message, repost: discord.Message) -> bool:
    if original.webhook_id or not repost.webhook_id or repost.id < original.id:
        return False
    if (repost.created_at - original.created_at).total_seconds() > PROXY_SECONDS:
        return False
    for text in (repost.content.strip(), _LEADING_QUOTE.sub("", repost.content).strip()):
        if text in original.content and (text or (original.attachments and repost.attachments)):
            tag = original.content.replace(text, "", 1)
            if len(tag) <= _MAX_TAG and "<@" not in tag:
                return True
    return False
