"""Takes the memories of a file into a workspace, all or none, and out again."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from .contents import Contents
from .duplicates import Duplicates
from .records import Memory, Revision, Text
from .refusals import Archived, Outdated
from .store import Batch
from .transfer import Reading
from .workflow import require_room
from .workspace import Change, step


@dataclass(frozen=True)
class Edit:
    """An entry of an export that stands for a memory here, but reads differently."""

    place: int  # in the file, from 1
    target: Memory
    revision: Revision


@dataclass(frozen=True)
class Imported:
    added: int
    duplicates: Sequence[int]  # their places in the file, from 1
    written: Mapping[int, Memory]  # added or edited, as the import left them
    former: Mapping[int, Text]  # of the edited ones


@dataclass(frozen=True)
class Undone:
    removed: int
    reverted: int
    kept: Sequence[int]  # ids


@step(slow=True)
def find_edits(space: Contents, reading: Reading, by: int) -> Change[list[Edit]]:
    edits: dict[int, Edit] = {}
    for place, memory in enumerate(reading.memories, 1):
        target = _original(space, memory, reading.at) if memory.id and not memory.deleted else None
        if target and target.text != memory.text and not space.holder_of(memory.text, target.id):
            revision = Revision("edit", by, space.now(), memory.text)
            edits.setdefault(target.id, Edit(place, target, revision))
    return Change(list(edits.values()))


def _original(space: Contents, entry: Memory, read_at: int) -> Memory | None:
    """Ids alone prove little: another workspace has the same ones, and an import may renumber."""
    first = entry.history[0]
    if len(entry.history) == 1 and first.at == read_at:  # the file gave it no history
        return space.active.get(entry.id)
    holders = [space.holder_of(each.text) for each in reversed(entry.history) if each.text]
    found = (space.active[id_] for id_ in (entry.id, *holders) if id_ and id_ in space.active)
    return next((each for each in found if each.history[0].at == first.at), None)


@step(slow=True)
def import_all(
    space: Contents, incoming: Sequence[Memory], edits: Sequence[Edit] = ()
) -> Change[Imported]:
    """Entries that are not among `edits` are added."""
    seen = {False: Duplicates(), True: Duplicates()}  # active and deleted ones apart
    for memory in space.deleted():
        seen[True].add(memory.id, memory.text)
    written: dict[int, Memory] = {}
    former: dict[int, Text] = {}
    applied = set()
    for edit in edits:
        target, text = space.active_memory(edit.target.id), incoming[edit.place - 1].text
        if target.version != edit.target.version:
            raise Outdated(target)
        if not (seen[False].holder_of(text) or space.holder_of(text, target.id)):
            seen[False].add(edit.place, text)
            applied.add(edit.place)
            written[target.id] = replace(target, history=(*target.history, edit.revision))
            former[target.id] = target.text
    last = space.store.last_id("memories")
    # An export keeps its ids if they are free, and do not need a great many empty pages.
    keep_ids = all(last < each.id <= 2 * space.capacity for each in incoming)
    duplicates = []
    for place, memory in enumerate(incoming, 1):
        text, deleted = memory.text, memory.deleted
        if place in applied:
            continue
        if seen[deleted].holder_of(text) or (not deleted and _is_held(space, text, former)):
            duplicates.append(place)
            continue
        if not (memory.deleted and keep_ids):
            seen[deleted].add(place, text)
        last = max(last + 1, memory.id if keep_ids else 0)
        written[last] = Memory(last, memory.history, memory.pinned, memory.deleted)
    require_room(space, sum(not memory.deleted for memory in written.values()) - len(former))
    imported = Imported(len(written) - len(former), duplicates, written, former)
    return Change(imported, Batch(memories=written))


def _is_held(space: Contents, text: Text, leaving: Mapping[int, object]) -> bool:
    """Whether a memory would still duplicate `text` once one that is `leaving` has given it up."""
    holder = space.holder_of(text)
    return bool(space.holder_of(text, holder) if holder in leaving else holder)


@step(erasure=True, slow=True)
def undo(space: Contents, imported: Imported, by: int) -> Change[Undone]:
    """Erases what was added and takes back the edits, but for what people have touched since."""
    if space.archived:
        raise Archived
    memories = space.store.memories
    proposed = {each.base.memory for each in space.store.proposals.values() if each.base}
    present = [id_ for id_ in imported.written if id_ in memories]
    untouched = {id_ for id_ in present if memories[id_] == imported.written[id_]}
    removed = dict.fromkeys(sorted(untouched.difference(imported.former, proposed)))
    reverted: dict[int, Memory] = {}
    for id_, text in imported.former.items():
        holder = space.holder_of(text, id_)
        if id_ in untouched and not (holder and _is_held(space, text, removed)):
            history = (*memories[id_].history, Revision("edit", by, space.now(), text))
            reverted[id_] = replace(memories[id_], history=history)
    kept = [id_ for id_ in present if id_ not in removed and id_ not in reverted]
    uses = dict.fromkeys(id_ for id_ in removed if id_ in space.store.uses)
    batch = Batch(memories={**removed, **reverted}, uses=uses)
    return Change(Undone(len(removed), len(reverted), kept), batch)
