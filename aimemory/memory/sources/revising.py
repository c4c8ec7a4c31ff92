"""Works out what a new upload makes of a source. Slow for a large one: call it in a thread."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace

from ..records import storable
from .records import Difference, Passage, Source
from .store import Passages

# What makes two passages the same one: at best in the same file, or else in one that was renamed.
_IDENTITIES: tuple[Callable[[Passage], Hashable], ...] = (
    lambda each: (each.origin, each.heading, each.text),
    lambda each: (each.heading, each.text),
)


def reworded(passage: Passage, reword: Callable[[str], str]) -> Passage:
    return replace(
        passage,
        text=reword(passage.text),
        origin=reword(passage.origin),
        heading=reword(passage.heading),
    )


def numbered(old: Passages, uploaded: Sequence[Passage], fresh_ids: Iterator[int]) -> Passages:
    """Passages that were there before keep their ids."""
    new = [reworded(each, storable) for each in uploaded]
    ids: dict[int, int] = {}  # by position
    for identity in _IDENTITIES:
        claimed = set(ids.values())
        free: defaultdict[Hashable, deque[int]] = defaultdict(deque)
        for id_, passage in old.items():
            if id_ not in claimed:
                free[identity(passage)].append(id_)
        for position, passage in enumerate(new):
            if position not in ids and (same := free.get(identity(passage))):
                ids[position] = same.popleft()
    return {ids.get(position) or next(fresh_ids): each for position, each in enumerate(new)}


def difference(source: Source, old: Passages, new: Passages, *, is_new: bool) -> Difference:
    """Its source has the counts of `new`."""
    before, after = _by_file(old), _by_file(new)
    unchanged = len(old.keys() & new.keys())
    characters = sum(len(each.text) for each in new.values())
    return Difference(
        replace(source, files=len(after), passages=len(new), characters=characters),
        is_new,
        added=len(new) - unchanged,
        removed=len(old) - unchanged,
        unchanged=unchanged,
        added_files=[name for name in after if name not in before],
        removed_files=[name for name in before if name not in after],
        changed_files=[name for name, ids in after.items() if before.get(name, ids) != ids],
    )


def _by_file(passages: Passages) -> dict[str, set[int]]:
    files: dict[str, set[int]] = {}
    for id_, passage in passages.items():
        files.setdefault(passage.origin, set()).add(id_)
    return files
