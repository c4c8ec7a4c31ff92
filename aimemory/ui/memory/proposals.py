"""Proposals: the review card, the review queue, and a member's own submissions."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping
from functools import partial

import discord

from ...i18n import _
from ...memory import workflow
from ...memory.records import Proposal
from ...memory.refusals import NotYours
from ...memory.workflow import MAX_NOTE, Entry
from ...memory.workspace import Workspace
from ...wording.markup import excerpt, person, when
from ...wording.memories import STATES
from .. import paging
from ..asker import Asker, card
from ..diffs import diff, loss_warning
from ..screen import Field, Form, Screen, Style, opens, show
from . import writing
from .common import add_way_back, row, similar_hint

_DIFF_LENGTH = 900


def state_of(space: Workspace, proposal: Proposal) -> str:
    return _(STATES["conflict" if space.in_conflict(proposal) else proposal.state])


async def review_card(space: Workspace, proposal: Proposal) -> discord.Embed:
    base, text = proposal.base, proposal.text
    title = _("Proposal #{id}: a new memory", id=proposal.id)
    if base:
        title = _("Proposal #{id}: an edit of memory #{memory}", id=proposal.id, memory=base.memory)
    embed = card(f"{title} · {text.title}" if text.title else title, text.body)
    # A deleted memory's text is for managers alone.
    target = space.active.get(base.memory) if base else None
    if base and target:
        old = [each.text for each in target.history if each.text][base.version - 1]
        embed.add_field(name=_("Changes"), value=diff(old, text, _DIFF_LENGTH), inline=False)
        if warning := loss_warning(old, text):
            embed.add_field(name=_("Most of it goes"), value=warning, inline=False)
    lines = [_("From {who} {when}", who=person(proposal.author), when=when(proposal.at))]
    if proposal.reviewer:
        lines.append(_("Decided by {who}", who=person(proposal.reviewer)))
    if proposal.note:
        lines.append(_("Note: {note}", note=proposal.note))
    if proposal.result:
        lines.append(_("It is now memory #{id}.", id=proposal.result))
    if space.in_conflict(proposal):
        lines.append(
            _("The memory has changed since. The author can resubmit on the latest version.")
        )
    elif proposal.state == "pending":
        lines.append(await similar_hint(space, text, base.memory if base else None))
    state = _("State: {state}", state=state_of(space, proposal))
    return embed.add_field(name=state, value="\n".join(lines), inline=False)


async def approve(asker: Asker, id_: int) -> str:
    proposal = await asker.patiently(workflow.approve(await asker.workspace(), id_, asker.user.id))
    done = _("Approved proposal #{id}. It is now memory #{memory}.", id=id_, memory=proposal.result)
    return "\n".join([done, *await writing.unread_note(asker)])


async def reject(asker: Asker, id_: int, note: str = "") -> str:
    await asker.patiently(workflow.reject(await asker.workspace(), id_, asker.user.id, note))
    return _("Rejected proposal #{id}.", id=id_)


async def withdraw(asker: Asker, id_: int) -> str:
    await asker.patiently(workflow.withdraw(await asker.workspace(), id_, asker.user.id))
    return _("Withdrew proposal #{id}.", id=id_)


def reject_form(id_: int, then: Callable[[Asker, str], Awaitable[object]]) -> Form:
    async def submit(asker: Asker, values: Mapping[str, str]) -> None:
        await then(asker, await reject(asker, id_, values["note"]))

    note = Field("note", _("A note for the author (optional)"), most=MAX_NOTE, required=False)
    return Form(_("Reject proposal #{id}", id=id_), "memory reject", [note], submit)


async def queue(asker: Asker, /, *, page: int = 0) -> Screen:
    space = await asker.workspace()
    embed = card(_("Review queue"), _("No proposal is waiting."))
    screen = Screen(asker, "memory review", embed, private=not await asker.in_review_channel())
    paging.fill(
        screen,
        space.pending(),
        page=page,
        pages=queue,
        row=lambda each: row(
            each.id, each.text, f"{person(each.author)} {'⚠️ ' * space.in_conflict(each)}"
        ),
        pick=lambda asker, value: show(asker, partial(_under_review, int(value))),
    )
    add_way_back(screen)
    return screen


async def _under_review(id_: int, asker: Asker) -> Screen:
    async def back_to_queue(asker: Asker, done: str) -> None:
        await show(asker, queue, done)

    async def approved(asker: Asker) -> None:
        await back_to_queue(asker, await approve(asker, id_))

    space = await asker.workspace()
    proposal = space.proposal(id_)
    embed = await asker.patiently(review_card(space, proposal))
    screen = Screen(asker, "memory review", embed, private=not await asker.in_review_channel())
    if proposal.state == "pending":
        stuck = space.in_conflict(proposal)
        screen.button(_("Approve"), approved, "memory approve", style=Style.success, disabled=stuck)
        screen.button(
            _("Reject"), reject_form(id_, back_to_queue).open, "memory reject", style=Style.danger
        )
    screen.button(_("Back"), opens(queue))
    return screen


async def mine(asker: Asker, /, *, page: int = 0) -> Screen:
    def own_row(proposal: Proposal) -> paging.Row:
        plain = row(proposal.id, proposal.text, f"**[{state_of(space, proposal)}]** ")
        note = f"\n↳ {excerpt(proposal.note, 80)}" if proposal.note else ""
        return paging.Row(plain.value, plain.line + note, plain.label)

    space = await asker.workspace()
    embed = card(_("My submissions"), _("You have submitted nothing yet."))
    screen = Screen(asker, "memory mine", embed, private=True)
    paging.fill(
        screen,
        space.proposals_of(asker.user.id)[::-1],
        page=page,
        pages=mine,
        row=own_row,
        pick=lambda asker, value: show(asker, partial(_own, int(value))),
        size=7,
    )
    add_way_back(screen)
    return screen


async def _own(id_: int, asker: Asker) -> Screen:
    async def withdrawn(asker: Asker) -> None:
        await show(asker, mine, await withdraw(asker, id_))

    space = await asker.workspace()
    proposal = space.proposal(id_)
    if proposal.author != asker.user.id:
        raise NotYours(id_)
    screen = Screen(
        asker, "memory mine", await asker.patiently(review_card(space, proposal)), private=True
    )
    if space.in_conflict(proposal) or proposal.state in ("rejected", "withdrawn"):
        screen.button(_("Resubmit"), partial(_resubmit, id_), style=Style.primary)
    if proposal.state == "pending":
        screen.button(_("Withdraw"), withdrawn, "memory withdraw", style=Style.danger)
    screen.button(_("Back"), opens(mine))
    return screen


async def _resubmit(id_: int, asker: Asker) -> None:
    space = await asker.workspace()
    proposal = space.proposal(id_)
    entry = Entry(proposal.text, replaces=id_ if proposal.state == "pending" else None)
    latest = space.active.get(proposal.base.memory) if proposal.base else None
    if latest is None:  # a new memory, or its target is gone
        await writing.entry_form(asker, entry).open(asker)
    else:
        await writing.offer_latest(asker, entry, latest)
