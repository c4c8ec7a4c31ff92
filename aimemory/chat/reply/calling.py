"""Calls the model, and again without an image that its server refuses."""

from __future__ import annotations

from dataclasses import replace

from ...base.reasons import Declined, Reason
from ...llm.model import Completion, supports_native_search
from ...llm.requests import Request
from ...net.failures import ServiceError
from ...usage.ledger import Bill
from .. import gate
from ..prompt import Prompt, build_prompt
from .turn import Turn


async def call_model(turn: Turn, prompt: Prompt) -> tuple[Prompt, Completion]:
    """Also gives the prompt that was answered, which lacks the images that were refused."""
    images = turn.images
    while True:
        try:
            completion = await _complete(turn, prompt)
            break
        except ServiceError as error:
            if not images.leave_out(prompt.images, error):
                raise
        await gate.check(turn.core, turn.call)
        prompt = await build_prompt(
            replace(prompt.material, images=images.loaded, refused=images.refused)
        )
    images.confirm(prompt.images)
    for reason in dict.fromkeys(reason for reason, _ in prompt.gaps):
        names = dict.fromkeys(name for each, name in prompt.gaps if each is reason and name)
        turn.call.notes.append(Declined(reason, files=tuple(names)))
    return prompt, completion


async def _complete(turn: Turn, prompt: Prompt) -> Completion:
    call, settings, route = turn.call, turn.settings, turn.route
    native = settings.search == "native" and not call.quick
    if native and not supports_native_search(route.endpoint):
        native = False
        call.notes.append(Declined(Reason.NO_NATIVE_SEARCH))
    bill = Bill("reply", call.guild_id, call.author.id, settings, route.on_owner)
    return await turn.core.meter.complete(
        replace(bill, purpose="spontaneous", user_id=None) if call.spontaneous else bill,
        route.endpoint,
        Request.of(
            prompt.system,
            prompt.user,
            images=[image.url for image in prompt.images],
            max_tokens=min(settings.maxtokens, route.context - prompt.tokens),
            native_search=native,
        ),
        authors={call.author.id, *(message.author.id for message in prompt.shown.values())},
    )
