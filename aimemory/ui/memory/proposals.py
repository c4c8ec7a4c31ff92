"""The review queue, and a member's own submissions."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from ...actions import reviewing
from ...actions.submissions import Submission
from ...base.i18n import _
from ...memory.records import Base
from ...memory.workflow import MAX_NOTE, Entry
from ...wording.markup import excerpt, person
from ...wording.memories import posted_messages_stay, why_closed
from .. import paging
from ..asker import Asker, card
from ..screen import Field, Form, Screen, Style, opens, present, show
from . import writing
from .common import Then, add_way_back, back_to, or_newer, titled
from .exposure import offer_private, seen_by_others
from .review_card import proposal_row, review_card, target_deleted

_PAGE = 7


async def approve(asker: Asker, id_: int) -> str:
    proposal = await asker.patiently(reviewing.approve(asker, id_))
    if proposal.closed_as:
        return why_closed(proposal)
    done = _("Approved proposal #{id}. It is now memory #{memory}.", id=id_, memory=proposal.result)
    if proposal.base:
        done += " " + posted_messages_stay()
    return "\n".join([done, *await writing.unread_note(asker)])


async def reject(asker: Asker, id_: int, note: str = "") -> str:
    await asker.patiently(reviewing.reject(asker, id_, note))
    return _("Rejected proposal #{id}.", id=id_)


async def withdraw(asker: Asker, id_: int) -> str:
    await asker.patiently(reviewing.withdraw(asker, id_))
    return _("Withdrew proposal #{id}.", id=id_)


async def ask_for_note(id_: int, then: Then, asker: Asker) -> None:
    async def submit(asker: Asker, values: Mapping[str, str]) -> None:
        await then(asker, await reject(asker, id_, values["note"]))

    await reviewing.check_rejectable(asker, id_)
    note = Field("note", _("A note for the author (optional)"), most=MAX_NOTE, required=False)
    await Form(_("Reject proposal #{id}", id=id_), "memory reject", [note], submit).open(asker)


async def _in_public(asker: Asker) -> bool:
    return seen_by_others(asker) and await asker.in_review_channel()


async def queue(asker: Asker, /, *, page: int = 0) -> Screen:
    public = await _in_public(asker)
    embed = card(_("Review queue"), _("No proposal is waiting."))
    screen = Screen(asker, "memory review", embed, private=not public)
    paging.fill(
        screen,
        await reviewing.queue(asker, public=public),
        page=page,
        pages=queue,
        row=lambda each: proposal_row(each, person(each.proposal.author, asker.guild)),
        pick=lambda asker, value: show(asker, partial(_under_review, int(value))),
        size=_PAGE,
    )
    add_way_back(screen)
    offer_private(screen, queue)
    return screen


async def _under_review(id_: int, asker: Asker) -> Screen:
    async def approved(asker: Asker) -> None:
        await show(asker, queue, await approve(asker, id_))

    public, again = await _in_public(asker), partial(_under_review, id_)
    submission = await asker.patiently(reviewing.examine(asker, id_, public=public))
    embed = review_card(submission, asker.guild)
    screen = Screen(asker, "memory review", embed, private=not public)
    if submission.proposal.state == "pending":
        screen.button(
            _("Approve"),
            or_newer(approved, again),
            "memory approve",
            style=Style.success,
            disabled=submission.conflict,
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
    def own_row(submission: Submission) -> paging.Row:
        proposal = submission.proposal
        reason = why_closed(proposal) if proposal.closed_as else excerpt(proposal.note, 80)
        return proposal_row(submission, reason, own=True)

    embed = card(_("My submissions"), _("You have submitted nothing yet."))
    screen = Screen(asker, "memory mine", embed, private=True)
    paging.fill(
        screen,
        await reviewing.mine(asker),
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

    submission, again = await asker.patiently(reviewing.own(asker, id_)), partial(_own, id_)
    embed = review_card(submission, asker.guild, own=True)
    screen = Screen(asker, "memory mine", embed, private=True)
    if submission.may_be_resubmitted:
        screen.button(_("Resubmit"), or_newer(partial(_resubmit, id_), again), style=Style.primary)
    if submission.proposal.state == "pending":
        screen.button(
            _("Withdraw"), or_newer(withdrawn, again), "memory withdraw", style=Style.danger
        )
    screen.button(_("Back"), opens(mine))
    return screen


async def _resubmit(id_: int, asker: Asker) -> None:
    proposal, latest = await asker.patiently(reviewing.to_resubmit(asker, id_))
    entry = Entry(proposal.text, replaces=id_ if proposal.state == "pending" else None)
    as_new = writing.entry_form(asker, entry, back_to(mine))
    if proposal.base is None:
        await as_new.open(asker)
    elif latest is None:
        embed = card(titled(_("Your text"), proposal.text), proposal.text.body)
        screen = Screen(asker, "memory mine", embed, private=True)
        screen.button(_("Submit as a new memory"), as_new.open, "memory add", style=Style.primary)
        screen.button(_("Back"), opens(mine))
        await present(asker, screen, target_deleted(proposal.base))
    elif proposal.base == Base(latest.id, latest.version):
        entry = replace(entry, base=proposal.base)
        await writing.entry_form(asker, entry, back_to(mine)).open(asker)
    else:
        await present(asker, writing.latest_version(asker, entry, latest, back_to(mine)))
