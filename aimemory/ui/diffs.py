"""Shows what an edit changes."""

from __future__ import annotations

import re

from rapidfuzz.distance import Indel, LCSseq

from ..i18n import _
from ..memory.records import Text
from ..wording.markup import shorten

_SENTENCE_END = re.compile(r"\n+|(?<=[.!?])\s+|(?<=[。！？])")
_MIN_LOSS_LENGTH = 40


def diff(old: Text | None, new: Text, most: int) -> str:
    """The sentences that went and came, as a block of at most `most` characters."""
    before, after = _sentences(old) if old else [], _sentences(new)
    lines: list[str] = []
    old_at = new_at = 0
    # The last block is an empty one at the end of both.
    for kept in Indel.opcodes(before, after).as_matching_blocks():
        lines += [f"- {each}" for each in before[old_at : kept.a]]
        lines += [f"+ {each}" for each in after[new_at : kept.b]]
        old_at, new_at = kept.a + kept.size, kept.b + kept.size
        if kept.size:
            lines.append(f"  {shorten(before[old_at - 1], 60)}")
    text = "\n".join(lines).replace("``", "`\u200b`\u200b")
    return f"```diff\n{shorten(text, most - 12)}\n```"


def loss_warning(old: Text, new: Text) -> str:
    """An edit that drops most of a memory looks harmless if one only reads the new text."""
    before = old.body.split()
    lost = 1 - LCSseq.similarity(before, new.body.split()) / len(before)
    lost = max(lost if len(before) > 3 else 0, 1 - len(new.body) / len(old.body))
    if lost < 0.5 or len(old.body) < _MIN_LOSS_LENGTH:
        return ""
    return _(
        "⚠️ This removes {percent}% of the memory: {old:,} characters become {new:,}.",
        percent=int(lost * 100),
        old=len(old.body),
        new=len(new.body),
    )


def _sentences(text: Text) -> list[str]:
    title = [f"# {text.title}"] if text.title else []
    return title + [each for each in _SENTENCE_END.split(text.body) if each.strip()]
