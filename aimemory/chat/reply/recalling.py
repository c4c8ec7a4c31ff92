"""Adds the memories that bear on the question."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ...base.errors import Refusal
from ...base.reasons import Declined, Reason
from ...conversation.audiences import model_in
from ...conversation.channels import is_listed
from ..prompt import Material, RecalledMemory, details_of, room_for_memories
from .turn import Turn


async def with_memories(turn: Turn, material: Material) -> Material:
    if memories := await _recall(turn, material):
        return replace(material, memories=memories)
    return replace(
        material, instructions=material.instructions.without("used", "correct", "forget")
    )


async def _recall(turn: Turn, material: Material) -> Sequence[RecalledMemory]:
    core, call = turn.core, turn.call
    if call.quick or not is_listed(turn.settings, "read", call.channel):
        return ()
    if not core.library.exists(call.guild_id or call.author.id, personal=not call.guild):
        return ()
    room = room_for_memories(material)
    try:
        space = await core.workspace(call.guild, call.author)
    except Refusal as unreadable:  # the bot can still talk
        call.notes.append(unreadable)
        return ()
    viewer = model_in(core, call.channel, call.author.id)
    question, talk = _question_and_talk(material)
    offers = await turn.recaller.offers(space, viewer, question, talk, room)
    if turn.recaller.is_failing(space):
        call.notes.append(Declined(Reason.NO_MEANING))
    return [
        RecalledMemory(
            offer.memory,
            space.readable(offer.memory.text.title),
            space.readable(offer.body),
            offer.excerpt,
            details_of(offer.memory, call, turn.settings.zone),
        )
        for offer in offers
    ]


def _question_and_talk(material: Material) -> tuple[str, list[str]]:
    transcript, mention = material.transcript, f"@{material.instructions.name}"
    question = transcript.asked.replace(mention, " ")
    talk = [line.said.replace(mention, " ") for line in transcript.talk]
    if title := transcript.place and transcript.place.title:
        if transcript.question[0].label == transcript.opener:
            return f"{title}\n{question}", talk
        talk.insert(0, title)
    return question, talk
