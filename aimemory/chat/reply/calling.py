"""Calls the model, and again without an image that its server refuses."""

from __future__ import annotations

from dataclasses import replace

from ...base.reasons import Declined, Reason
from ...llm.model import Completion, supports_native_search
from ...llm.requests import Request
from ...net.failures import Cause, ServiceError
from ...settings.store import Route
from ...usage.fallback import BothFailed, FallbackAnswered
from ...usage.ledger import Bill
from .. import gate
from ..prompt import Prompt, build_prompt
from .refitting import refitted
from .turn import Turn


async def call_model(turn: Turn, prompt: Prompt) -> tuple[Prompt, Completion]:
    """Also gives the prompt that was answered, which lacks the images that were refused."""
    images, stay = turn.images, None
    while True:
        try:
            prompt, completion = await _complete(turn, prompt, stay)
            break
        except BothFailed as error:
            if not images.leave_out(prompt.images, error.second):
                raise
            stay = error.cause
        except ServiceError as error:
            if not images.leave_out(prompt.images, error):
                raise
        await gate.check(turn.core, turn.call)
        prompt = await build_prompt(
            replace(prompt.material, images=images.loaded, refused=images.refused)
        )
    if completion.stood_in:
        turn.call.notes.append(FallbackAnswered(completion.stood_in))
    else:
        images.confirm(prompt.images)
    for reason in dict.fromkeys(reason for reason, _ in prompt.gaps):
        names = dict.fromkeys(name for each, name in prompt.gaps if each is reason and name)
        turn.call.notes.append(Declined(reason, files=tuple(names)))
    return prompt, completion


async def _complete(turn: Turn, prompt: Prompt, stay: Cause | None) -> tuple[Prompt, Completion]:
    call, settings, route = turn.call, turn.settings, turn.route
    native = settings.search == "native" and not call.quick
    if native and not supports_native_search(route.endpoint):
        native = False
        call.notes.append(Declined(Reason.NO_NATIVE_SEARCH))
    authors, for_fallback = {call.author.id}, prompt

    def request_for(asked: Prompt) -> Request:
        authors.update(message.author.id for message in asked.shown.values())
        return Request.of(
            asked.system,
            asked.user,
            images=[image.url for image in asked.images],
            max_tokens=min(settings.maxtokens, asked.material.context - asked.tokens),
            native_search=native,
            temperature=settings.temperature,
        )

    async def refit(fallback: Route) -> Request:
        nonlocal for_fallback
        for_fallback = await refitted(turn, prompt, fallback)
        return request_for(for_fallback)

    bill = Bill("reply", call.guild_id, call.author.id, settings, route.on_owner)
    if call.spontaneous:
        bill = replace(bill, purpose="spontaneous", user_id=None)
    completion = await turn.core.meter.complete(
        bill.again() if stay or call.counted else bill,
        route.endpoint,
        request_for(prompt),
        authors=authors,
        refit=refit,
        stay_on_fallback=stay,
    )
    return for_fallback if completion.stood_in else prompt, completion
