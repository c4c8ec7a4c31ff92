"""How a proposal looks: as a card, and as a row of a list."""

from __future__ import annotations

from dataclasses import replace

import discord

from ...actions.submissions import Submission
from ...base import clock
from ...base.i18n import _
from ...memory.records import Base, Proposal, Text
from ...memory.sources import passage_label
from ...wording.markup import code, person, shorten, when
from ...wording.memories import STATES, describe_fields, why_closed
from ..asker import card
from ..diffs import FIELD_LENGTH, diff, loss_warning
from ..paging import Row
from .common import row, titled

# What a card has room for: the proposed text and the current one, beside their diff.
_BOTH_TEXTS = 4400
_FIELD = 1024
_CARD = 5900
_SIMILAR = 500
_SHORTEST_SIMILAR = 40
_MARKS = {
    "pending": "⏳",
    "conflict": "⚠️",
    "approved": "✅",
    "rejected": "❌",
    "withdrawn": "↩️",
    "resubmitted": "🔁",
    "closed": "🚫",
    "resolved": "✅",
}


def _state(submission: Submission) -> tuple[str, str]:
    """Its mark and its name."""
    state = "conflict" if submission.conflict else submission.proposal.state
    return _MARKS[state], _(STATES[state])


def shown_text(submission: Submission, *, own: bool = False) -> Text:
    """Only its author reads a proposal that would give away what a deleted memory said."""
    if submission.deleted and (submission.proposal.deletes or not own):
        return Text(_("Memory #{id} is deleted, so this text is hidden.", id=submission.deleted))
    text = submission.proposal.text
    if submission.proposal.reports and not text.body:
        return replace(text, body=_("(no note)"))
    return text


def _reported(report: Proposal) -> str:
    if report.base:
        return _("memory #{id} is wrong", id=report.base.memory)
    return _("passage {label} is wrong", label=passage_label(report.passage or 0))


def kind_of(submission: Submission) -> str:
    base = submission.proposal.base
    if submission.proposal.reports:
        return "🚩 " + _reported(submission.proposal)
    if base is None:
        return _("new")
    if submission.proposal.deletes:
        return "🗑️ " + _("deletes #{id}", id=base.memory)
    if submission.only_fields:
        return _(
            "changes {fields} of #{id}",
            fields=", ".join(map(code, submission.only_fields)),
            id=base.memory,
        )
    return _("edits #{id}", id=base.memory)


def _title(submission: Submission) -> str:
    id_, base = submission.proposal.id, submission.proposal.base
    if submission.proposal.reports:
        return "🚩 " + _("Report #{id}", id=id_) + f": {_reported(submission.proposal)}"
    if base is None:
        return _("Proposal #{id}: a new memory", id=id_)
    if submission.proposal.deletes:
        return "🗑️ " + _("Proposal #{id}: delete memory #{memory}", id=id_, memory=base.memory)
    if submission.only_fields:
        return _(
            "Proposal #{id}: change {fields} of memory #{memory}",
            id=id_,
            fields=", ".join(map(code, submission.only_fields)),
            memory=base.memory,
        )
    return _("Proposal #{id}: an edit of memory #{memory}", id=id_, memory=base.memory)


def review_card(
    submission: Submission, guild: discord.Guild | None, *, own: bool = False
) -> discord.Embed:
    old, text = submission.before, shown_text(submission, own=own)
    embed = card(titled(_title(submission), text), text.body)
    reports = submission.proposal.reports
    if old and (submission.conflict or reports):
        current = shorten(old.body, min(_BOTH_TEXTS - len(text.body), _FIELD))
        embed.add_field(name=titled(_("The memory now says"), old), value=current, inline=False)
    if old and not (submission.proposal.deletes or reports):
        changes = diff(old, text, FIELD_LENGTH, guild)
        embed.add_field(name=_("Changes"), value=changes, inline=False)
        if warning := loss_warning(old, text):
            embed.add_field(name=_("Most of it goes"), value=warning, inline=False)
    mark, state = _state(submission)
    name, story = f"{mark} " + _("State: {state}", state=state), _story(submission, guild)
    room = _CARD - len(embed) - len(name) - len("\n".join(story))
    fields = "" if submission.only_fields else describe_fields(text, guild, clock.now())
    if 0 < len(fields) < room:
        story.insert(0, fields)
    _add_similar(embed, submission, guild, room - len(fields))
    return embed.add_field(name=name, value=shorten("\n".join(story), _FIELD), inline=False)


def _add_similar(
    embed: discord.Embed, submission: Submission, guild: discord.Guild | None, room: int
) -> None:
    for memory in submission.similar:
        name = titled(_("Similar: memory #{id}", id=memory.id), memory.text)
        fields = describe_fields(memory.text, guild, clock.now())
        most = min(room // len(submission.similar) - len(name) - len(fields) - 1, _SIMILAR)
        if most >= _SHORTEST_SIMILAR:
            value = f"{shorten(memory.text.body, most)}\n{fields}".rstrip()
            embed.add_field(name=name, value=value, inline=False)


def replaceable(submission: Submission) -> list[Base]:
    """The similar memories whose place a proposed one could take."""
    similar = () if submission.proposal.base else submission.similar
    return [Base(each.id, each.version) for each in similar]


def _story(submission: Submission, guild: discord.Guild | None) -> list[str]:
    proposal = submission.proposal
    lines = [_("From {who} {when}", who=person(proposal.author, guild), when=when(proposal.at))]
    if proposal.reviewer:
        lines.append(_("Decided by {who}", who=person(proposal.reviewer, guild)))
    if proposal.note:
        lines.append(_("Note: {note}", note=proposal.note))
    if proposal.closed_as:
        lines.append(why_closed(proposal))
    elif proposal.result and not proposal.deletes:
        lines.append(_("It is now memory #{id}.", id=proposal.result))
    if submission.conflict and proposal.deletes and submission.deleted:
        lines.append(_("The memory has been deleted already."))
    elif proposal.base and submission.conflict and not submission.before:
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
    text = shown_text(submission, own=own)
    plain = row(submission.proposal.id, text)
    below = [
        " ".join(_state(submission)),
        kind_of(submission),
        "🔒" if text.audience else "",
        detail,
    ]
    return replace(plain, line=f"{plain.line}\n↳ {' · '.join(filter(None, below))}")
