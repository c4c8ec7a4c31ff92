"""Weighs the question's words, its meaning and the talk before it against each other."""

from __future__ import annotations

import re
from collections.abc import Sequence

from .query import RARE_WORD

# All are shares of the best score by the question's words.
_PER_COSINE = 3.0
_MOST_BY_MEANING = 1.5
_TALK_BESIDE = 0.25

_TALK_POINTED_AT = 1.5 * RARE_WORD
_ENOUGH_FOR_A_FLOOR = 20
_SURE_PLACE = 2  # counted from 0

_POINTS_BACK = re.compile(
    r"^\W*(and|but|so|then|what about|how about)\b"
    r"|\b(it|that|this|they|them|those|these|there|he|she|him)\b"
    r"|\b(그|그[거건게걸것럼렇런때분곳쪽]\w*|거기\w*|이[거건게걸]\w*|저[거건게걸]\w*|걔\w*)\b"
    r"|そ[れのこち]|あ[れの]|これ|じゃあ|彼|[那这這它他她呢]",
    re.IGNORECASE,
)


def meaning_shares(meaning: Sequence[tuple[int, float]]) -> dict[int, float]:
    """How far each memory stands out. A model that tells nothing apart adds little."""
    floor = max(meaning[-1][1], 0) if len(meaning) >= _ENOUGH_FOR_A_FLOOR else 0
    leads = {memory_id: cosine - floor for memory_id, cosine in meaning if cosine > floor}
    if not leads:
        return {}
    scale = min(_PER_COSINE, _MOST_BY_MEANING / max(leads.values()))
    return {memory_id: lead * scale for memory_id, lead in leads.items()}


def talk_share(question: str, best_points: float) -> float:
    """The talk only breaks ties, unless the question points back at it and says little itself."""
    if not best_points:
        return 2 * _MOST_BY_MEANING if _POINTS_BACK.search(question) else 1
    if _POINTS_BACK.search(question):
        return max(_TALK_BESIDE, (_TALK_POINTED_AT / best_points) ** 2)
    return _TALK_BESIDE


def keep_near_top(order: list[int], slot: int) -> None:
    """Neither a weak model nor the talk may push out the best match by the question's words."""
    if slot not in order[: _SURE_PLACE + 1]:
        order.remove(slot)
        order.insert(_SURE_PLACE, slot)
