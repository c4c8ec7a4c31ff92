"""The questions that the bot could not answer, each with a form for its answer."""

from __future__ import annotations

from math import ceil
from weakref import WeakKeyDictionary

from aiohttp import web

from ...actions import unanswered, writing
from ...actions.unanswered import COMMAND, FetchedMessages
from ...base import clock
from ...base.i18n import N_, _
from ...memory.entries import Entry
from ...memory.records import MAX_TITLE, Text
from ...provenance.unanswered import DAYS
from ...settings.sign_ins import SignIn
from ...wording.changes import describe_saving, unread_warning
from ...wording.markup import one_line
from ...wording.sources import describe_audience
from ..routing import WebPage
from ..visit import Visit

page = WebPage(
    N_("Unanswered"),
    "/unanswered",
    COMMAND,
    icon="unanswered",
    order=50,
    about=N_("What people asked and the bot did not know."),
    in_dms=False,
)

_PAGE = 10
# Each question is a request to Discord, so working through the list must not repeat them all.
_FRESH_SECONDS = 120
_fetched: WeakKeyDictionary[SignIn, tuple[float, FetchedMessages]] = WeakKeyDictionary()


def _fetched_for(visit: Visit) -> FetchedMessages:
    held = _fetched.get(visit.session)
    if held is None or clock.now() - held[0] > _FRESH_SECONDS:
        held = _fetched[visit.session] = (clock.now(), FetchedMessages())
    return held[1]


@page.get("/unanswered")
async def listing(visit: Visit) -> web.Response:
    found = await unanswered.listed(visit, _fetched_for(visit))
    pages = ceil(len(found.groups) / _PAGE)
    number = max(min(visit.number("page", 1), pages), 1)
    if visit.refusal:
        keys = [str(group[-1].mark.message_id) for group in found.groups]
        if (key := visit.form.get("form_key", "")) not in keys:
            raise visit.refusal  # its question is gone, so the text comes back without it
        number = keys.index(key) // _PAGE + 1
    return await visit.render(
        "unanswered.html",
        groups=found.groups[(number - 1) * _PAGE : number * _PAGE],
        unfetched=found.unfetched,
        number=number,
        pages=pages,
        days=DAYS,
        may_answer=not (await visit.workspace()).archived and await visit.may("memory add"),
        as_title=lambda question: one_line(question.title or question.text, MAX_TITLE),
        audience=describe_audience,
    )


@page.post("/unanswered", again=listing)
async def settle(visit: Visit) -> web.Response:
    await visit.require(COMMAND)
    form = visit.form
    if "dismiss" in form:
        visit.notify(_("Dismissed."))
    else:
        text = Text.checked(form.get("body", ""), form.get("title", ""))
        entry = Entry(Text(text.body, text.title, audience=tuple(visit.numbers("audience"))))
        visit.notify(describe_saving(entry, (await writing.confirm(visit, entry)).result))
        for warning in unread_warning(await visit.settings(), visit.channel):
            visit.notify(warning, "warn")
    await unanswered.dismiss(visit, visit.numbers("question"))
    return visit.redirect("/unanswered", page=visit.number("page", 1))
