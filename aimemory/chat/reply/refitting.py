"""Writes a prompt anew for the fallback model, which may hold less and do less."""

from __future__ import annotations

from dataclasses import replace
from itertools import accumulate

from ...base.reasons import Declined, Reason
from ...base.tokens import estimate
from ...conversation import consent
from ...settings.store import Route
from .. import gate
from ..prompt import Prompt, build_prompt, room_for_memories
from .turn import Turn


async def refitted(turn: Turn, prompt: Prompt, route: Route) -> Prompt:
    """The main model may have taken minutes to fail, so consent is asked again."""
    core, call, material = turn.core, turn.call, prompt.material
    await gate.check(core, call)
    gone = core.people.opted_out()
    kept = [each for each in material.memories if each.memory.text.about not in gone]
    material = replace(material, memories=kept)
    if not (route.directives or call.spontaneous):
        bare = material.instructions.without(*material.instructions.directives)
        material = replace(material, instructions=bare)
    if route.context < material.context:
        material = replace(material, context=route.context)
        room = room_for_memories(material)
        ends = accumulate(estimate(each.line()) for each in material.memories)
        material = replace(material, memories=material.memories[: sum(end <= room for end in ends)])
    prompt = await build_prompt(material)
    if any(consent.withholds(core, each, call.author.id) for each in prompt.shown.values()):
        raise Declined(Reason.WITHDRAWN)
    return prompt
