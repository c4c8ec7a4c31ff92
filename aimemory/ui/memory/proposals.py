"""Proposals: the review card, the review queue, and a member's own submissions."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import discord

from ...base.i18n import _
from ...memory import workflow
from ...memory.records import Base, Proposal, Text
from ...memory.refusals import AlreadyDecided, NotYours
from ...memory.workflow import MAX_NOTE, Entry
from ...memory.workspace import Workspace
from ...wording.markup import excerpt, person, shorten, when
from ...wording.memories import STATES, posted_messages_stay, why_closed
from .. import paging
from ..asker import Asker, card
from ..diffs import FIELD_LENGTH, diff, loss_warning
from ..screen import Field, Form, Screen, Style, opens, present, show
from . import writing
from .common import Then, add_way_back, back_to, or_newer, row, similar_hint, titled, writable

_PAGE = 7
# What a card has room for: the proposed text and the current one, beside their diff.
_BOTH_TEXTS = 4400
_FIELD = 1024
_MARKS = {
    "pending": "⏳",
    "approved": "✅",
    "rejected": "❌",
    "withdrawn": "↩️",
    "resubmitted": "🔁",
    "closed": "🚫",
}


def state_of(space: Workspace, proposal: Proposal) -> str:
    return _(STATES["conflict" if space.contents.in_conflict(proposal) else proposal.state])


def _mark(space: Workspace, proposal: Proposal) -> str:
    return "⚠️" if space.contents.in_conflict(proposal) else _MARKS[proposal.state]


def memory_of(proposal: Proposal) -> int | None:
    """The memory that a proposal edits, or became."""
    return proposal.base.memory if proposal.base else proposal.result


def shown_text(space: Workspace, proposal: Proposal) -> Text:
    """For anyone but the author. A proposal would give away what its deleted memory said."""
    for id_ in (memory_of(proposal), proposal.result):
        if id_ and id_ not in space.contents.active and proposal.closed_as != "purged":
            return Text(_("Memory #{id} is deleted, so this text is hidden.", id=id_))
    return proposal.text


async def review_card(
    space: Workspace, proposal: Proposal, guild: discord.Guild | None, *, own: bool = False
) -> discord.Embed:
    base = proposal.base
    hint = ""
    if proposal.state == "pending" and not space.contents.in_conflict(proposal):
        hint = await similar_hint(space, proposal.text, memory_of(proposal))
    text = proposal.text if own else shown_text(space, proposal)
    title = _("Proposal #{id}: a new memory", id=proposal.id)
    if base:
        title = _("Proposal #{id}: an edit of memory #{memory}", id=proposal.id, memory=base.memory)
    embed = card(titled(title, text), text.body)
    # A deleted memory's text is for managers alone.
    target = space.contents.active.get(base.memory) if base else None
    if base and target and proposal.closed_as != "purged":
        old = [each.text for each in target.history if each.text][base.version - 1]
        if space.contents.in_conflict(proposal):
            old = target.text
            current = shorten(old.body, min(_BOTH_TEXTS - len(text.body), _FIELD))
            name = titled(_("The memory now says"), old)
            embed.add_field(name=name, value=current, inline=False)
        embed.add_field(name=_("Changes"), value=diff(old, text, FIELD_LENGTH), inline=False)
        if warning := loss_warning(old, text):
            embed.add_field(name=_("Most of it goes"), value=warning, inline=False)
    lines = [_("From {who} {when}", who=person(proposal.author, guild), when=when(proposal.at))]
    if proposal.reviewer:
        lines.append(_("Decided by {who}", who=person(proposal.reviewer, guild)))
    if proposal.note:
        lines.append(_("Note: {note}", note=proposal.note))
    if proposal.closed_as:
        lines.append(why_closed(proposal))
    elif proposal.result:
        lines.append(_("It is now memory #{id}.", id=proposal.result))
    if base and space.contents.in_conflict(proposal) and not target:
        lines.append(_target_deleted(base))
    elif space.contents.in_conflict(proposal):
        lines.append(
            _("The memory has changed since. The author can resubmit on the latest version.")
        )
    if hint:
        lines.append(hint)
    state = f"{_mark(space, proposal)} " + _("State: {state}", state=state_of(space, proposal))
    return embed.add_field(name=state, value="\n".join(lines), inline=False)


def _target_deleted(base: Base) -> str:
    return _(
        "Memory #{id} has been deleted, so this can only be submitted as a new memory.",
        id=base.memory,
    )


async def approve(asker: Asker, id_: int) -> str:
    proposal = await asker.patiently(workflow.approve(await asker.workspace(), id_, asker.user.id))
    if proposal.closed_as:
        return why_closed(proposal)
    done = _("Approved proposal #{id}. It is now memory #{memory}.", id=id_, memory=proposal.result)
    if proposal.base:
        done += " " + posted_messages_stay()
    return "\n".join([done, *await writing.unread_note(asker)])


async def reject(asker: Asker, id_: int, note: str = "") -> str:
    await asker.patiently(workflow.reject(await asker.workspace(), id_, asker.user.id, note))
    return _("Rejected proposal #{id}.", id=id_)


async def withdraw(asker: Asker, id_: int) -> str:
    await asker.patiently(workflow.withdraw(await asker.workspace(), id_, asker.user.id))
    return _("Withdrew proposal #{id}.", id=id_)


async def ask_for_note(id_: int, then: Then, asker: Asker) -> None:
    async def submit(asker: Asker, values: Mapping[str, str]) -> None:
        await then(asker, await reject(asker, id_, values["note"]))

    proposal = (await writable(asker)).contents.proposal(id_)
    if proposal.state != "pending":
        raise AlreadyDecided(proposal)
    note = Field("note", _("A note for the author (optional)"), most=MAX_NOTE, required=False)
    await Form(_("Reject proposal #{id}", id=id_), "memory reject", [note], submit).open(asker)


def _row(space: Workspace, proposal: Proposal, text: Text, *details: str) -> paging.Row:
    plain = row(proposal.id, text)
    kind = _("edits #{id}", id=proposal.base.memory) if proposal.base else _("new")
    below = [f"{_mark(space, proposal)} {state_of(space, proposal)}", kind, *details]
    return replace(plain, line=f"{plain.line}\n↳ {' · '.join(filter(None, below))}")


async def queue(asker: Asker, /, *, page: int = 0) -> Screen:
    def waiting_row(proposal: Proposal) -> paging.Row:
        return _row(
            space, proposal, shown_text(space, proposal), person(proposal.author, asker.guild)
        )

    space = await asker.workspace()
    embed = card(_("Review queue"), _("No proposal is waiting."))
    screen = Screen(asker, "memory review", embed, private=not await asker.in_review_channel())
    paging.fill(
        screen,
        space.contents.pending(),
        page=page,
        pages=queue,
        row=waiting_row,
        pick=lambda asker, value: show(asker, partial(_under_review, int(value))),
        size=_PAGE,
    )
    add_way_back(screen)
    return screen


async def _under_review(id_: int, asker: Asker) -> Screen:
    async def approved(asker: Asker) -> None:
        await show(asker, queue, await approve(asker, id_))

    space, again = await asker.workspace(), partial(_under_review, id_)
    proposal = space.contents.proposal(id_)
    embed = await asker.patiently(review_card(space, proposal, asker.guild))
    screen = Screen(asker, "memory review", embed, private=not await asker.in_review_channel())
    if proposal.state == "pending":
        stuck = space.contents.in_conflict(proposal)
        screen.button(
            _("Approve"),
            or_newer(approved, again),
            "memory approve",
            style=Style.success,
            disabled=stuck,
        )
        screen.button(
            _("Reject"),
            or_newer(partial(ask_for_note, id_, back_to(queue)), again),
            "memory reject",
            style=Style.danger,
        )
    screen.button(_("Back"), opens(queue))
    return screen


async def mine(asker: Asker, /, *, page: int = 0) -> Screen:
    def own_row(proposal: Proposal) -> paging.Row:
        reason = why_closed(proposal) if proposal.closed_as else excerpt(proposal.note, 80)
        return _row(space, proposal, proposal.text, reason)

    space = await asker.workspace()
    embed = card(_("My submissions"), _("You have submitted nothing yet."))
    screen = Screen(asker, "memory mine", embed, private=True)
    paging.fill(
        screen,
        space.contents.proposals_of(asker.user.id)[::-1],
        page=page,
        pages=mine,
        row=own_row,
        pick=lambda asker, value: show(asker, partial(_own, int(value))),
        size=_PAGE,
    )
    add_way_back(screen)
    return screen


async def _own(id_: int, asker: Asker) -> Screen:
    async def withdrawn(asker: Asker) -> None:
        await show(asker, mine, await withdraw(asker, id_))

    space = await asker.workspace()
    proposal = space.contents.proposal(id_)
    if proposal.author != asker.user.id:
        raise NotYours(id_)
    screen = Screen(
        asker,
        "memory mine",
        await asker.patiently(review_card(space, proposal, asker.guild, own=True)),
        private=True,
    )
    again = partial(_own, id_)
    if space.contents.in_conflict(proposal) or _may_be_tried_again(proposal):
        screen.button(_("Resubmit"), or_newer(partial(_resubmit, id_), again), style=Style.primary)
    if proposal.state == "pending":
        screen.button(
            _("Withdraw"), or_newer(withdrawn, again), "memory withdraw", style=Style.danger
        )
    screen.button(_("Back"), opens(mine))
    return screen


def _may_be_tried_again(proposal: Proposal) -> bool:
    return proposal.state in ("rejected", "withdrawn") or proposal.closed_as == "duplicate"


async def _resubmit(id_: int, asker: Asker) -> None:
    space = await writable(asker)
    proposal = space.contents.proposal(id_)
    if proposal.state != "pending" and not _may_be_tried_again(proposal):
        raise AlreadyDecided(proposal)
    entry = Entry(proposal.text, replaces=id_ if proposal.state == "pending" else None)
    latest = space.contents.active.get(proposal.base.memory) if proposal.base else None
    as_new = writing.entry_form(asker, entry, back_to(mine))
    if proposal.base is None:
        await as_new.open(asker)
    elif latest is None:
        embed = card(titled(_("Your text"), proposal.text), proposal.text.body)
        screen = Screen(asker, "memory mine", embed, private=True)
        screen.button(_("Submit as a new memory"), as_new.open, "memory add", style=Style.primary)
        screen.button(_("Back"), opens(mine))
        await present(asker, screen, _target_deleted(proposal.base))
    elif proposal.base == Base(latest.id, latest.version):
        entry = replace(entry, base=proposal.base)
        await writing.entry_form(asker, entry, back_to(mine)).open(asker)
    else:
        await present(asker, writing.latest_version(asker, entry, latest, back_to(mine)))
