"""Takes the memories of a file into a workspace, all or none."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from .duplicates import Duplicates
from .records import Memory
from .store import Batch
from .workflow import require_room
from .workspace import Change, Workspace, step


@dataclass(frozen=True)
class Imported:
    added: int
    duplicates: Sequence[int]  # their places in the file, from 1


@step(slow=True)
def import_all(space: Workspace, incoming: Sequence[Memory]) -> Change[Imported]:
    last = space.store.last_id("memories")
    # An export keeps its ids if they are free, and do not need a great many empty pages.
    keep_ids = all(last < each.id <= 2 * space.capacity for each in incoming)
    seen = {False: Duplicates(), True: Duplicates()}  # active and deleted ones apart
    for memory in space.deleted():
        seen[True].add(memory.id, memory.text)
    added: dict[int, Memory] = {}
    duplicates = []
    for place, memory in enumerate(incoming, 1):
        text, deleted = memory.text, memory.deleted
        if seen[deleted].holder_of(text) or (not deleted and space.holder_of(text)):
            duplicates.append(place)
            continue
        if not (memory.deleted and keep_ids):
            seen[deleted].add(place, text)
        last = max(last + 1, memory.id if keep_ids else 0)
        added[last] = Memory(last, memory.history, memory.pinned, memory.deleted)
    require_room(space, sum(not memory.deleted for memory in added.values()))
    return Change(Imported(len(added), duplicates), Batch(memories=added))
