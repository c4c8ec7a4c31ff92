"""The life of a memory, as one state machine. Each step is saved whole or not at all.

    draft ──┬─ save ───────────────────────────→ active ⇄ deleted ─purge→ gone
    typed ──┴─ submit → pending ─approve────────↗
                           └→ rejected · withdrawn · resubmitted (after a conflict)
                              · closed (it became a duplicate, or its memory was purged)

Who is a manager is the caller's question. Whose draft or proposal it is, is checked here.
A step that a card asks for takes what the card showed (`seen`, `version`), and is refused as
`Stale` if the text has changed since.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from .contents import Contents
from .duplicates import Duplicates
from .entries import Entry as Entry
from .entries import replacing as replacing
from .records import (
    Action,
    Audience,
    Base,
    Draft,
    Memory,
    Place,
    Proposal,
    Revision,
    Text,
    TooLong,
    Use,
    storable,
)
from .refusals import (
    AlreadyDecided,
    AlreadyProposed,
    Conflict,
    Duplicate,
    Full,
    IsReport,
    NotYours,
    Outdated,
    Stale,
    Unchanged,
)
from .store import Batch
from .workspace import Change, step

MAX_PENDING = 25
MAX_NOTE = 500


# Confirming


@step()
def save(space: Contents, entry: Entry, by: int) -> Change[Memory]:
    batch = _used_up(space, entry, by)
    memory = _written(space, entry, by)
    if entry.retroactive:
        memory = replace(memory, history=tuple(_covered(r, entry.text) for r in memory.history))
    proposals = {**_made_duplicates(space, memory), **batch.proposals}
    memories = {**batch.memories, memory.id: memory}
    return Change(memory, replace(batch, memories=memories, proposals=proposals))


@step()
def submit(space: Contents, entry: Entry, by: int) -> Change[Proposal]:
    batch = _used_up(space, entry, by)
    _written(space, entry, by)  # refuse now what approval would refuse
    mine = [each for each in space.pending() if each.author == by and each.id != entry.replaces]
    for earlier in mine:
        if (earlier.text, earlier.base, earlier.deletes) == (entry.text, entry.base, entry.deletes):
            raise AlreadyProposed(earlier.id)
    if len(mine) >= MAX_PENDING:
        raise Full("proposals", MAX_PENDING)
    id_ = space.store.last_id("proposals") + 1
    proposal = Proposal(id_, by, space.now(), entry.text, entry.base, deletes=entry.deletes)
    return Change(proposal, replace(batch, proposals={**batch.proposals, id_: proposal}))


def _written(
    space: Contents, change: Entry | Proposal, by: int | None, reviewer: int | None = None
) -> Memory:
    text, base = change.text, change.base
    revision = Revision("edit" if base else "add", by, space.now(), text, reviewer)
    if base is None:
        _require_unique(space, text)
        require_room(space, 1)
        return Memory(space.store.last_id("memories") + 1, (revision,))
    memory = space.active_memory(base.memory)
    if memory.version != base.version:
        raise Outdated(memory)
    if change.deletes:
        deletion = Revision("delete", by, space.now(), reviewer=reviewer)
        return replace(memory, history=(*memory.history, deletion), deleted=True)
    if text == memory.text:
        raise Unchanged(memory.id, "text")
    superseded = change.supersedes if isinstance(change, Entry) else None
    holder = space.holder_of(text, memory.id)
    if holder and not (superseded and superseded.memory == holder):
        raise Duplicate(holder)
    return replace(memory, history=(*memory.history, revision))


def _covered(revision: Revision, by: Text) -> Revision:
    text = revision.text
    if text is None or text.audience or text.body != by.body:
        return revision
    return replace(revision, text=replace(text, audience=by.audience))


def _used_up(space: Contents, entry: Entry, by: int) -> Batch:
    batch = Batch()
    if entry.draft is not None:
        batch = Batch(drafts={_draft_as_seen(space, entry.draft, by, entry.seen).id: None})
    if entry.replaces is not None:
        old = _own_pending(space, entry.replaces, by)
        if entry.draft is None and entry.seen not in (None, old.text):
            raise Stale("proposal", old.id)
        # Or the earlier proposal would go on showing everyone what the new one restricts.
        text = replace(old.text, audience=old.text.audience or entry.text.audience)
        batch = replace(batch, proposals={old.id: replace(old, text=text, state="resubmitted")})
    if added := entry.supersedes:
        _require_version(space, added.memory, added.version)
        gone = _noted(space, replace(space.active_memory(added.memory), deleted=True), "delete", by)
        batch = replace(batch, memories=gone.batch.memories)
    return batch


def _require_unique(space: Contents, text: Text) -> None:
    if holder := space.holder_of(text):
        raise Duplicate(holder)


def _made_duplicates(space: Contents, memory: Memory) -> dict[int, Proposal]:
    """The pending proposals that could never be approved beside this memory, closed."""
    holder = Duplicates()
    holder.add(memory.id, memory.text)
    return {
        each.id: _as_duplicate(each, memory.id)
        for each in space.pending()
        if not (memory.deleted or each.deletes or each.reports)
        and (each.text == memory.text or holder.holder_of(each.text, _target_of(each)))
    }


def _as_duplicate(proposal: Proposal, holder: int) -> Proposal:
    return replace(proposal, state="closed", closed_as="duplicate", result=holder)


def _target_of(proposal: Proposal) -> int | None:
    return proposal.base.memory if proposal.base else None


def require_room(space: Contents, more: int) -> None:
    if len(space.active) + more > space.capacity:
        raise Full("memories", space.capacity)


# Reviewing


@step()
def approve(space: Contents, id_: int, by: int) -> Change[Proposal]:
    """One that has become a duplicate, as through an import, comes back closed."""
    return _approved(space, _pending(space, id_), by)


@step()
def approve_as_edit(space: Contents, id_: int, by: int, base: Base) -> Change[Proposal]:
    """A proposed add takes the place of a memory that it resembles."""
    proposal = _pending(space, id_)
    if proposal.base:
        raise Stale("proposal", id_)
    _require_version(space, base.memory, base.version)
    text = replacing(space.active_memory(base.memory).text, proposal.text, space.now())
    return _approved(space, replace(proposal, text=text, base=base), by)


def _approved(space: Contents, proposal: Proposal, by: int) -> Change[Proposal]:
    if proposal.reports:
        raise IsReport(proposal.id)
    if space.in_conflict(proposal):
        raise Conflict(proposal)
    if holder := space.holder_of(proposal.text, _target_of(proposal)):
        return _with_proposal(_as_duplicate(proposal, holder))
    memory = _written(space, proposal, proposal.author, reviewer=by)
    proposal = replace(proposal, state="approved", reviewer=by, result=memory.id)
    proposals = {**_made_duplicates(space, memory), proposal.id: proposal}
    return Change(proposal, Batch(memories={memory.id: memory}, proposals=proposals))


@step()
def reject(space: Contents, id_: int, by: int, note: str = "") -> Change[Proposal]:
    note = storable(note).strip()
    if len(note) > MAX_NOTE:
        raise TooLong("note", len(note), MAX_NOTE)
    return _with_proposal(replace(_pending(space, id_), state="rejected", reviewer=by, note=note))


@step()
def withdraw(space: Contents, id_: int, by: int) -> Change[Proposal]:
    return _with_proposal(replace(_own_pending(space, id_, by), state="withdrawn"))


@step()
def set_audience(space: Contents, id_: int, by: int, audience: Audience) -> Change[Proposal]:
    """The one change that an author makes to a pending add in place."""
    proposal = _own_pending(space, id_, by)
    text = replace(proposal.text, audience=audience)
    _require_unique(space, text)
    return _with_proposal(replace(proposal, text=text))


@step()
def attach_card(space: Contents, id_: int, card: Place | None) -> Change[Proposal]:
    return _with_proposal(replace(space.proposal(id_), card=card))


def _with_proposal(proposal: Proposal) -> Change[Proposal]:
    return Change(proposal, Batch(proposals={proposal.id: proposal}))


def _pending(space: Contents, id_: int) -> Proposal:
    proposal = space.proposal(id_)
    if proposal.state != "pending":
        raise AlreadyDecided(proposal)
    return proposal


def _own_pending(space: Contents, id_: int, by: int) -> Proposal:
    if space.proposal(id_).author != by:
        raise NotYours(id_)
    return _pending(space, id_)


# Keeping


@step()
def pin(
    space: Contents, id_: int, by: int, pinned: bool, version: int | None = None
) -> Change[Memory]:
    _require_version(space, id_, version)
    memory = space.active_memory(id_)
    if memory.pinned == pinned:
        raise Unchanged(id_, "pinned" if pinned else "unpinned")
    return _noted(space, replace(memory, pinned=pinned), "pin" if pinned else "unpin", by)


@step()
def delete(space: Contents, id_: int, by: int, version: int | None = None) -> Change[Memory]:
    _require_version(space, id_, version)
    return _noted(space, replace(space.active_memory(id_), deleted=True), "delete", by)


@step()
def restore(space: Contents, id_: int, by: int, version: int | None = None) -> Change[Memory]:
    _require_version(space, id_, version)
    memory = space.memory(id_)
    if not memory.deleted:
        raise Unchanged(id_, "active")
    _require_unique(space, memory.text)
    require_room(space, 1)
    change = _noted(space, replace(memory, deleted=False), "restore", by)
    return replace(change, batch=replace(change.batch, proposals=_made_duplicates(space, memory)))


def _require_version(space: Contents, id_: int, version: int | None) -> None:
    if version not in (None, space.memory(id_).version):
        raise Stale("memory", id_)


def _noted(space: Contents, memory: Memory, action: Action, by: int) -> Change[Memory]:
    memory = replace(memory, history=(*memory.history, Revision(action, by, space.now())))
    return Change(memory, Batch(memories={memory.id: memory}))


@step(erasure=True)
def purge(space: Contents, id_: int, version: int | None = None) -> Change[None]:
    """The proposals that targeted it or hold one of its texts go too.

    A pending one stays as a closed record without text, so that its author learns what happened.
    """
    _require_version(space, id_, version)
    memory, texts = space.memory(id_), Duplicates()
    for revision in memory.history:
        if revision.text:
            texts.add(id_, replace(revision.text, title=""))

    def emptied(proposal: Proposal) -> Proposal:
        text = Text("", audience=memory.text.audience or proposal.text.audience)
        return replace(proposal, text=text, state="closed", closed_as="purged")

    proposals = {
        each.id: emptied(each) if each.state == "pending" else None
        for each in space.store.proposals.values()
        if id_ in (_target_of(each), each.result)
        or (each.state != "approved" and texts.holder_of(each.text))
    }
    uses = {id_: None} if id_ in space.store.uses else {}
    return Change(None, Batch(memories={id_: None}, proposals=proposals, uses=uses))


@step()
def adopt(space: Contents, ids: Collection[int]) -> Change[None]:
    uses = space.store.uses
    counts = {id_: uses[id_].count if id_ in uses else 0 for id_ in ids if id_ in space.active}
    return Change(
        None, Batch(uses={id_: Use(id_, count + 1, space.now()) for id_, count in counts.items()})
    )


@step(erasure=True)
def archive(space: Contents, archived: bool) -> Change[None]:
    head = space.store.head
    return Change(None, head=replace(head, archived=archived, jobs={} if archived else head.jobs))


# Drafts


@step()
def edit_draft(
    space: Contents, id_: int, by: int, text: Text, seen: Text | None = None
) -> Change[Draft]:
    draft = replace(_draft_as_seen(space, id_, by, seen), text=text)
    return Change(draft, Batch(drafts={id_: draft}))


@step(erasure=True)
def discard_draft(space: Contents, id_: int, by: int, seen: Text | None = None) -> Change[None]:
    return Change(None, Batch(drafts={_draft_as_seen(space, id_, by, seen).id: None}))


def _draft_as_seen(space: Contents, id_: int, by: int, seen: Text | None) -> Draft:
    draft = space.draft(id_, by)
    if seen not in (None, draft.text):
        raise Stale("draft", id_)
    return draft
