"""Other products' placeholders, put into words that hold for every message.

So a persona stays the same from one reply to the next, and providers can cache it.
"""

from __future__ import annotations

import re
from collections.abc import Mapping

SPEAKER = "the current speaker"  # as the prompt calls them
_TODAY = "the date given with the message"
_NOW = "the time given with the message"

_MACRO = re.compile(r"\{\{([^{}]{1,2000})\}\}|<(bot|char|user)>", re.IGNORECASE)
_USER = re.compile(r"\{\{user\}\}|<user>", re.IGNORECASE)
# A line of sample dialogue, which the current speaker never said.
_USERS_LINE = re.compile(f"^(?:{_USER.pattern}):", re.IGNORECASE | re.MULTILINE)
_REMARK = re.compile(r"//|comment:|hidden_key:")
_VARIABLE = re.compile(r"\{\{(\w{1,40})\}\}|\{(\w{1,40})\}")
_SPEAKER_NAMES = ("authorname", "authormention", "username", "user", "displayname")


class Placeholders:
    """Translates texts. What it has no words for stays as written, and is noted in `unknown`."""

    def __init__(self, pattern: re.Pattern[str], words: Mapping[str, str]) -> None:
        self._pattern, self._words = pattern, words
        self.unknown: dict[str, None] = {}  # a set that keeps its order

    @classmethod
    def of_a_card(cls, character: str) -> Placeholders:
        words = {
            **dict.fromkeys(("char", "bot", "charifnotgroup"), character),
            **dict.fromkeys(("date", "isodate", "weekday"), _TODAY),
            **dict.fromkeys(("time", "isotime"), _NOW),
            **dict.fromkeys(("original", "trim", "noop"), ""),
            "user": SPEAKER,
            "newline": "\n",
        }
        return cls(_MACRO, words)

    @classmethod
    def of_a_cog(cls, bot: str, server: str) -> Placeholders:
        words = {
            **dict.fromkeys(_SPEAKER_NAMES, SPEAKER),
            **dict.fromkeys(("servername", "server"), server),
            **dict.fromkeys(("channelname", "channelmention"), "this channel"),
            **dict.fromkeys(("channeltopic", "topic"), "this channel's topic"),
            **dict.fromkeys(("currentdate", "currentweekday", "date", "day"), _TODAY),
            **dict.fromkeys(("currenttime", "time", "timetz", "datetime", "timestamp"), _NOW),
            "botname": bot,
        }
        return cls(_VARIABLE, words)

    def translate(self, text: str, *, spoken: bool = False) -> str:
        """In what the character says, a model would copy "the current speaker" as a name."""
        text = _USERS_LINE.sub("Someone:", text)
        return self._pattern.sub(
            self._in_words, _USER.sub("(their name)", text) if spoken else text
        )

    def _in_words(self, found: re.Match[str]) -> str:
        name = (found[1] or found[2]).strip().casefold()
        if name in self._words:
            return self._words[name]
        if _REMARK.match(name):  # its author meant no model to read it
            return ""
        self.unknown[found[0]] = None
        return found[0]
