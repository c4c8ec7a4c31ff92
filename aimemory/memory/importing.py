"""Takes the memories of a file into a workspace, all or none, and out again.

An import learns nothing of a memory that is hidden from its viewer, and changes none.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from .contents import Contents
from .duplicates import Duplicates
from .records import Memory, Revision, Text
from .refusals import Archived, Outdated
from .store import Batch
from .transfer import Reading, has_fields
from .view import STRANGER, View, Viewer
from .workflow import require_room
from .workspace import Change, step


@dataclass(frozen=True)
class Edit:
    """An entry of an export that stands for a memory here, but reads differently."""

    place: int  # in the file, from 1
    target: Memory
    revision: Revision

    @property
    def text(self) -> Text:
        return self.revision.text or self.target.text


@dataclass(frozen=True)
class Imported:
    """What an import did."""

    added: int
    duplicates: Sequence[int]  # their places in the file, from 1
    written: Mapping[int, Memory]  # added or edited, as the import left them
    former: Mapping[int, Text]  # of the edited ones
    barred: Sequence[int] = ()  # the places of those left out for an audience that is not theirs
    foreign: int = 0  # how many were added for channels that this server does not have


@dataclass(frozen=True)
class Undone:
    """What undoing an import did."""

    removed: int
    reverted: int
    kept: Sequence[int]  # ids


@step(slow=True)
def find_edits(
    space: Contents, reading: Reading, by: int, viewer: Viewer = STRANGER
) -> Change[list[Edit]]:
    view = View(space, viewer)
    edits: dict[int, Edit] = {}
    for place, memory in enumerate(reading.memories, 1):
        if not memory.id or memory.deleted or not view.admits(memory.text):
            continue
        if target := _original(space, view, memory, reading.at):
            text = _as_edit_of(target, memory)
            if target.text != text and not space.holder_of(text, target.id):
                revision = Revision("edit", by, space.now(), text)
                edits.setdefault(target.id, Edit(place, target, revision))
    return Change(list(edits.values()))


def _original(space: Contents, view: View, entry: Memory, read_at: int) -> Memory | None:
    """Ids alone prove little: another workspace has the same ones, and an import may renumber."""
    first, active = entry.history[0], view.active
    if len(entry.history) == 1 and first.at == read_at:  # the file gave it no history
        return active.get(entry.id)
    holders = [space.holder_of(each.text) for each in reversed(entry.history) if each.text]
    found = (active[id_] for id_ in (entry.id, *holders) if id_ and id_ in active)
    # An export begins later in the history if the first texts were concealed.
    same = (each for each in found if each.history[0].at == first.at or first in each.history)
    return next(same, None)


def _as_edit_of(target: Memory, entry: Memory) -> Text:
    """An entry that never had fields leaves them be, so an old export makes nothing public."""
    if any(each.text and has_fields(each.text) for each in entry.history):
        return entry.text
    return replace(target.text, body=entry.text.body, title=entry.text.title)


def _importing(
    space: Contents,
    incoming: Sequence[Memory],
    edits: Sequence[Edit] = (),
    viewer: Viewer = STRANGER,
    channels: Collection[int] = (),
) -> Change[Imported]:
    """Entries that are not among `edits` are added. `channels` are all that the server has."""
    view = View(space, viewer)
    active = view.active
    seen = {False: Duplicates(), True: Duplicates()}  # active and deleted ones apart
    for memory in space.deleted():
        if view.admits(memory.text):
            seen[True].add(memory.id, memory.text)
    written: dict[int, Memory] = {}
    former: dict[int, Text] = {}
    applied = set()
    for edit in edits:
        if (shown := view.active_memory(edit.target.id)).version != edit.target.version:
            raise Outdated(shown)
        target, text = space.memory(shown.id), edit.text
        if view.admits(text) and not (
            seen[False].holder_of(text) or space.holder_of(text, target.id)
        ):
            seen[False].add(edit.place, text)
            applied.add(edit.place)
            written[target.id] = replace(target, history=(*target.history, edit.revision))
            former[target.id] = target.text
    last = space.store.last_id("memories")
    # An export keeps its ids if they are free, and do not need a great many empty pages.
    keep_ids = all(last < each.id <= 2 * space.capacity for each in incoming)
    duplicates, barred, foreign, room = [], [], 0, 0
    for place, memory in enumerate(incoming, 1):
        text, deleted = memory.text, memory.deleted
        if place in applied:
            continue
        is_foreign = bool(text.audience and channels) and not any(
            id_ in channels for id_ in text.audience
        )
        if not (view.admits(text) or is_foreign):
            barred.append(place)
            continue
        held = not deleted and _is_held(space, text, former)
        twin = None if deleted or memory.id in former else active.get(memory.id)
        if (
            seen[deleted].holder_of(text)
            or (held and view.admits(text))
            or (twin and _as_edit_of(twin, memory) == twin.text)
        ):
            duplicates.append(place)
            continue
        if not (deleted and keep_ids):
            seen[deleted].add(place, text)
        last = max(last + 1, memory.id if keep_ids else 0)
        # Skipping the twin of a hidden memory would give that away, so it comes in as deleted.
        written[last] = Memory(last, memory.history, memory.pinned, deleted or held)
        foreign, room = foreign + is_foreign, room + (not deleted)
    require_room(space, room)
    imported = Imported(len(written) - len(former), duplicates, written, former, barred, foreign)
    return Change(imported, Batch(memories=written))


import_all = step(slow=True)(_importing)


@step(slow=True)
def preview(
    space: Contents,
    incoming: Sequence[Memory],
    edits: Sequence[Edit],
    viewer: Viewer,
    channels: Collection[int],
) -> Change[Imported]:
    """What `import_all` would do. It writes nothing."""
    return Change(_importing(space, incoming, edits, viewer, channels).result)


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
