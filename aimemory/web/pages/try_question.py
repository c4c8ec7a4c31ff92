"""What a reply in a chosen channel would be offered for a question, and why."""

from __future__ import annotations

from aiohttp import web

from ...actions import browsing
from ...base.i18n import N_
from ...wording.finding import why_offered
from ...wording.sources import describe_origin
from ..memory_parts import render, sheet_of
from ..routing import WebPage
from ..visit import Visit

page = WebPage(
    N_("Try a question"),
    "/try",
    "memory recall",
    icon="search",
    order=60,
    about=N_("See what a reply would be offered, and why. It costs no model call."),
)

_ROWS = 50


@page.get("/try")
async def try_question(visit: Visit) -> web.Response:
    await visit.require(page.command)
    question, channel = visit.query.get("q", "").strip(), visit.number("channel", visit.channel.id)
    recalled = await browsing.recall_in(visit, channel, question) if question else None
    return await render(
        visit,
        "try_question.html",
        question=question,
        chosen=channel,
        channels=dict.fromkeys([visit.channel, *browsing.channels_to_ask_in(visit)]),
        recalled=recalled,
        sheet=sheet_of(visit, recalled.offers if recalled else (), _ROWS),
        why_offered=why_offered,
        describe_origin=describe_origin,
    )
