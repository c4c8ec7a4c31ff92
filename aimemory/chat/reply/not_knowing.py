"""What happens when memory and sources have no answer: silence or a notice, and a mark."""

from __future__ import annotations

from dataclasses import replace

from ...base import clock
from ...base.errors import Refusal
from ...base.i18n import _
from ...base.reasons import Declined, Reason
from ...conversation.call import CallKind
from ...conversation.channels import is_listed, place_of
from ...conversation.transcript import Transcript
from ...provenance.unanswered import QuestionMark
from ..answer import Answer
from ..prompt import Material
from .turn import Turn


async def require_relevant(turn: Turn, material: Material) -> None:
    """A help desk asks the model only if it has something to answer from."""
    if turn.call.kind is CallKind.POSTED and not material.relevant:
        await _mark(turn, material.transcript)
        raise Declined(Reason.NOTHING_RELEVANT)


def may_say_unknown(turn: Turn) -> bool:
    """Only where memory or sources are in use. Elsewhere the model answers from what it knows."""
    call = turn.call
    return (
        turn.posts
        and not (call.quick or call.spontaneous)
        and is_listed(turn.settings, "read", call.channel)
        and turn.core.has_workspace(call.guild, call.author)
    )


async def settle_unknown(turn: Turn, material: Material, answer: Answer) -> Answer:
    """Somebody who called is never left without a word."""
    call = turn.call
    if not answer.unknown:
        return answer
    await _mark(turn, material.transcript)
    if call.kind is CallKind.POSTED:
        raise Declined(Reason.UNKNOWN)
    call.notes.append(Declined(Reason.UNKNOWN))
    return replace(answer, text=answer.text or _("I don't know the answer to that."), silent=False)


async def _mark(turn: Turn, transcript: Transcript) -> None:
    """A slash command leaves no message to point to, and a DM has no manager."""
    call, line = turn.call, max(transcript.question, key=lambda line: len(line.said))
    if line.message is None or call.guild is None or turn.core.people[call.author.id].opted_out:
        return
    mark = QuestionMark(
        line.message.id,
        call.channel.id,
        place_of(call.channel),
        call.author.id,
        clock.now(),
        opens_post=line.label == transcript.opener,
    )
    try:
        await turn.core.unanswered.add(call.guild.id, mark)
    except Refusal as unsaved:
        call.notes.append(unsaved)
