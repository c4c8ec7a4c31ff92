"""The first page: counts, the way to the other pages, and the person's sessions."""

from __future__ import annotations

from aiohttp import web

from ...actions import web_sessions
from ...actions.overview import overview
from ...base.i18n import N_
from ..routing import WebPage
from ..signing_in import SIGN_OUT_PATH
from ..visit import Visit

page = WebPage(N_("Home"), "/", web_sessions.COMMAND, icon="home", order=0)


@page.get("/")
async def home(visit: Visit) -> web.Response:
    counts = await overview(visit) if await visit.may("memory") else None
    return await visit.render("home.html", counts=counts, sessions=web_sessions.sessions(visit))


@page.post(SIGN_OUT_PATH)
async def sign_out(visit: Visit) -> web.Response:
    web_sessions.sign_out(visit.app, visit.session, everywhere="everywhere" in visit.form)
    return visit.redirect("/")
