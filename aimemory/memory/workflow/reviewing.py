"""The steps of a reviewer."""

from __future__ import annotations

from dataclasses import replace

from ..contents import Contents
from ..entries import replacing
from ..records import (
    Base,
    Place,
    Proposal,
    TooLong,
    storable,
)
from ..refusals import (
    Conflict,
    IsReport,
    Stale,
)
from ..store import Batch
from ..workspace import Change, step
from .rules import (
    as_duplicate,
    made_duplicates,
    pending_proposal,
    require_version,
    target_of,
    with_proposal,
    written,
)

MAX_NOTE = 500


@step()
def approve(space: Contents, id_: int, by: int) -> Change[Proposal]:
    """One that has become a duplicate, as through an import, comes back closed."""
    return _approved(space, pending_proposal(space, id_), by)


@step()
def approve_as_edit(space: Contents, id_: int, by: int, base: Base) -> Change[Proposal]:
    """A proposed add takes the place of a memory that it resembles."""
    proposal = pending_proposal(space, id_)
    if proposal.base:
        raise Stale("proposal", id_)
    require_version(space, base.memory, base.version)
    text = replacing(space.active_memory(base.memory).text, proposal.text, space.now())
    return _approved(space, replace(proposal, text=text, base=base), by)


def _approved(space: Contents, proposal: Proposal, by: int) -> Change[Proposal]:
    if proposal.reports:
        raise IsReport(proposal.id)
    if space.in_conflict(proposal):
        raise Conflict(proposal)
    if holder := space.holder_of(proposal.text, target_of(proposal)):
        return with_proposal(as_duplicate(proposal, holder))
    memory = written(space, proposal, proposal.author, reviewer=by)
    proposal = replace(proposal, state="approved", reviewer=by, result=memory.id)
    proposals = {**made_duplicates(space, memory), proposal.id: proposal}
    return Change(proposal, Batch(memories={memory.id: memory}, proposals=proposals))


@step()
def reject(space: Contents, id_: int, by: int, note: str = "") -> Change[Proposal]:
    note = storable(note).strip()
    if len(note) > MAX_NOTE:
        raise TooLong("note", len(note), MAX_NOTE)
    return with_proposal(
        replace(pending_proposal(space, id_), state="rejected", reviewer=by, note=note)
    )


@step()
def attach_card(space: Contents, id_: int, card: Place | None) -> Change[Proposal]:
    return with_proposal(replace(space.proposal(id_), card=card))
