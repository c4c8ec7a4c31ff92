"""Holds the start of a channel's history still between calls, so that a provider can cache it."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from ..base import clock

# About as long as providers keep a prompt.
_CACHED_SECONDS = 300
# A shorter history is cheap, and each of its messages matters.
_LEAST_STEPPED = 12


@dataclass
class RunningTalk:
    """What the latest prompts in one channel were like."""

    is_running: bool = False  # the latest came soon after another, and had a long history
    had_memories: bool = False
    had_passages: bool = False
    _history: int = 0
    _first: int = 0
    _last: int = 0
    _at: float = 0.0

    def start_in(self, ids: Sequence[int], history: int) -> int:
        """How many of the last `history` messages to skip: never more than a third of `history`."""
        step, now, start = history // 3, clock.now(), 0
        spare = len(ids) - (history - step)
        self.is_running = (
            history == self._history >= _LEAST_STEPPED
            and now - self._at <= _CACHED_SECONDS
            and spare >= 0
        )
        if not self.is_running:
            self.had_memories = self.had_passages = False
        elif self._first >= ids[0]:
            start = min(bisect_left(ids, self._first), spare)
        # At a faster pace even a whole step would not last until the next call.
        elif len(ids) - bisect_right(ids, self._last) <= step:
            start = spare
        self._first, self._last = (ids[start], ids[-1]) if ids else (0, 0)
        self._history, self._at = history, now
        return start
