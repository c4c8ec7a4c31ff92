"""Finds the likely duplicates among many memories, without comparing every pair."""

from __future__ import annotations

import asyncio
import re
from array import array
from collections import Counter, defaultdict, deque
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from operator import attrgetter
from typing import NamedTuple, TypeVar

from rapidfuzz import fuzz

from ..records import Memory

T = TypeVar("T")
_WORD = re.compile(r"\w+")
_END = 150  # characters at each end of a long body stand for all of it
_NEAR_DUPLICATE = 80  # per cent of the characters in common
_MARKS = 3
_NEIGHBOURS = 8
_SLICE = 50
_HASHED_AT_ONCE = 2_000
_NEARLY_ALL = 0.9
_compared = attrgetter("id", "text.body", "text.about")
# Turning a page asks again, and a full workspace takes seconds. Hashes of texts, and their groups.
_recent = deque[tuple[Sequence[int], list[list[int]]]](maxlen=4)


class _Gist(NamedTuple):
    id: int
    subject: int | None
    words: str
    sorted_words: str


async def lookalikes(
    memories: Sequence[Memory], as_read: Callable[[Memory], Memory]
) -> list[list[int]]:
    """Groups of ids. `as_read` turns mentions into names, whose digits would all look alike."""
    texts = array("q")
    for start in range(0, len(memories), _HASHED_AT_ONCE):
        texts.extend(map(hash, map(_compared, memories[start : start + _HASHED_AT_ONCE])))
        await asyncio.sleep(0)
    for earlier, groups in reversed(_recent):
        if earlier == texts:
            return list(groups)
        if _NEARLY_ALL * len(earlier) <= len(texts) < len(earlier) and set(earlier) >= set(texts):
            # Deleting makes no new pair, and it is what this list is for.
            grouped = {id_ for group in groups for id_ in group}
            memories = [each for each in memories if each.id in grouped]
            break
    groups = await _groups(memories, as_read)
    _recent.append((texts, groups))
    return list(groups)


async def _groups(
    memories: Sequence[Memory], as_read: Callable[[Memory], Memory]
) -> list[list[int]]:
    """Each text is compared with the latest few that hold one of its rarest marks."""
    gists, counts = [], Counter[str]()
    async for memory in _yielding(memories):
        gists.append(gist := _gist(memory, as_read(memory).text.body))
        counts.update(_marks(gist))
    holders: defaultdict[str, list[_Gist]] = defaultdict(list)
    groups: dict[int, list[int]] = {}
    async for gist in _yielding(gists):
        shared = sorted((counts[mark], mark) for mark in _marks(gist) if counts[mark] > 1)
        rarest = [holders[mark] for _, mark in shared[:_MARKS]]
        earlier = (other for held in rarest for other in held[-_NEIGHBOURS:])
        if twin := next((other for other in earlier if _alike(gist, other)), None):
            groups[gist.id] = groups.setdefault(twin.id, [twin.id])
            groups[gist.id].append(gist.id)
        for _, mark in shared:
            holders[mark].append(gist)
    return [group for id_, group in groups.items() if group[0] == id_]


def _gist(memory: Memory, body: str) -> _Gist:
    ends = body if len(body) <= 2 * _END else f"{body[:_END]} {body[-_END:]}"
    words = _WORD.findall(ends.casefold())
    subject = memory.text.about or min(memory.text.mentioned, default=None)
    return _Gist(memory.id, subject, " ".join(words), " ".join(sorted(words)))


def _marks(gist: _Gist) -> set[str]:
    """Its words and, for scripts without spaces or a small vocabulary, how it starts and ends."""
    text = gist.words
    return {*text.split(), text[:4], text[-4:], text[:20], text[-20:]} - {""}


def _alike(one: _Gist, other: _Gist) -> bool:
    if one.subject and other.subject and one.subject != other.subject:
        return False
    return bool(
        fuzz.ratio(one.words, other.words, score_cutoff=_NEAR_DUPLICATE)
        or fuzz.ratio(one.sorted_words, other.sorted_words, score_cutoff=_NEAR_DUPLICATE)
    )


async def _yielding(items: Iterable[T]) -> AsyncIterator[T]:
    for number, item in enumerate(items, 1):
        yield item
        if number % _SLICE == 0:
            await asyncio.sleep(0)
