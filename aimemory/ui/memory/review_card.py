"""How a proposal looks: as a card, and as a row of a list."""

from __future__ import annotations

from dataclasses import replace

import discord

from ...actions.submissions import Submission
from ...base.i18n import _
from ...memory.records import Base, Text
from ...wording.markup import person, shorten, when
from ...wording.memories import STATES, why_closed
from ..asker import card
from ..diffs import FIELD_LENGTH, diff, loss_warning
from ..paging import Row
from .common import row, titled

# What a card has room for: the proposed text and the current one, beside their diff.
_BOTH_TEXTS = 4400
_FIELD = 1024
_MARKS = {
    "pending": "⏳",
    "conflict": "⚠️",
    "approved": "✅",
    "rejected": "❌",
    "withdrawn": "↩️",
    "resubmitted": "🔁",
    "closed": "🚫",
}


def _state(submission: Submission) -> tuple[str, str]:
    """Its mark and its name."""
    state = "conflict" if submission.conflict else submission.proposal.state
    return _MARKS[state], _(STATES[state])


def shown_text(submission: Submission, *, own: bool = False) -> Text:
    """Only its author reads a proposal that would give away what a deleted memory said."""
    if submission.deleted and not own:
        return Text(_("Memory #{id} is deleted, so this text is hidden.", id=submission.deleted))
    return submission.proposal.text


def review_card(
    submission: Submission, guild: discord.Guild | None, *, own: bool = False
) -> discord.Embed:
    proposal, old = submission.proposal, submission.before
    base, text = proposal.base, shown_text(submission, own=own)
    title = _("Proposal #{id}: a new memory", id=proposal.id)
    if base:
        title = _("Proposal #{id}: an edit of memory #{memory}", id=proposal.id, memory=base.memory)
    embed = card(titled(title, text), text.body)
    if old:
        if submission.conflict:
            current = shorten(old.body, min(_BOTH_TEXTS - len(text.body), _FIELD))
            embed.add_field(name=titled(_("The memory now says"), old), value=current, inline=False)
        embed.add_field(name=_("Changes"), value=diff(old, text, FIELD_LENGTH), inline=False)
        if warning := loss_warning(old, text):
            embed.add_field(name=_("Most of it goes"), value=warning, inline=False)
    mark, state = _state(submission)
    name = f"{mark} " + _("State: {state}", state=state)
    return embed.add_field(name=name, value="\n".join(_story(submission, guild)), inline=False)


def _story(submission: Submission, guild: discord.Guild | None) -> list[str]:
    proposal = submission.proposal
    lines = [_("From {who} {when}", who=person(proposal.author, guild), when=when(proposal.at))]
    if proposal.reviewer:
        lines.append(_("Decided by {who}", who=person(proposal.reviewer, guild)))
    if proposal.note:
        lines.append(_("Note: {note}", note=proposal.note))
    if proposal.closed_as:
        lines.append(why_closed(proposal))
    elif proposal.result:
        lines.append(_("It is now memory #{id}.", id=proposal.result))
    if proposal.base and submission.conflict and not submission.before:
        lines.append(target_deleted(proposal.base))
    elif submission.conflict:
        lines.append(
            _("The memory has changed since. The author can resubmit on the latest version.")
        )
    if numbers := ", ".join(f"#{each.id}" for each in submission.similar):
        lines.append(_("Similar memories exist: {ids}.", ids=numbers))
    return lines


def target_deleted(base: Base) -> str:
    return _(
        "Memory #{id} has been deleted, so this can only be submitted as a new memory.",
        id=base.memory,
    )


def proposal_row(submission: Submission, detail: str, *, own: bool = False) -> Row:
    proposal = submission.proposal
    plain = row(proposal.id, shown_text(submission, own=own))
    kind = _("edits #{id}", id=proposal.base.memory) if proposal.base else _("new")
    below = [" ".join(_state(submission)), kind, detail]
    return replace(plain, line=f"{plain.line}\n↳ {' · '.join(filter(None, below))}")
