"""The review queue: proposals and reports, decided one by one or several at once."""

from __future__ import annotations

from aiohttp import web

from ...actions import bulk, citations, reviewing
from ...base.i18n import N_, _
from ...memory.records import Base
from ...memory.workflow import MAX_NOTE
from ...wording.proposals import describe_approval
from ...wording.sources import describe_origin
from ..memory_parts import render, sheet_of, tell_several, ticked_ids, warn_if_unread, worded
from ..refusals import WebRefusal
from ..routing import WebPage
from ..visit import Visit

page = WebPage(
    N_("Review"),
    "/review",
    "memory review",
    icon="review",
    order=20,
    about=N_("Decide on what members have proposed or reported."),
    in_dms=False,
)

_CARDS = 10


@page.get("/review")
async def queue(visit: Visit) -> web.Response:
    sheet = sheet_of(visit, await reviewing.waiting_ids(visit), _CARDS)
    cards = []
    for submission in await reviewing.examine_all(visit, sheet.items):
        is_report = submission.proposal.reports and await visit.may(citations.READ)
        cited = await citations.reported(visit, submission.proposal) if is_report else None
        cards.append(worded(visit, submission) | {"cited": cited})
    listed = {f"reject{id_}" for id_ in sheet.items} | {"several"}
    return await render(
        visit,
        "review.html",
        sheet=sheet,
        cards=cards,
        max_note=MAX_NOTE,
        describe_origin=describe_origin,
        # Somebody else has decided, so the form that held this note is gone.
        lost_note=visit.form.get("note") if visit.form.get("form_key") not in listed else "",
    )


@page.post("/review", again=queue)
async def decide(visit: Visit) -> web.Response:
    id_, step = visit.number("proposal"), visit.form.get("do")
    if step == "reject":
        await reviewing.reject(visit, id_, visit.form.get("note", ""))
        visit.notify(_("Rejected proposal #{id}.", id=id_))
    elif step == "resolve":
        await citations.resolve(visit, id_)
        visit.notify(_("Report #{id} is resolved.", id=id_))
    elif step == "approve":
        if similar := visit.number("replaces", 0):
            base = Base(similar, visit.number("version"))
            proposal = await reviewing.approve_in_place_of(visit, id_, base)
        else:
            proposal = await reviewing.approve(visit, id_)
        visit.notify(describe_approval(proposal), "warn" if proposal.closed_as else "ok")
        if not (proposal.closed_as or proposal.deletes):
            await warn_if_unread(visit)
    return visit.redirect("/review", page=visit.number("page", 1), after=id_)


@page.post("/review/several", again=queue)
async def decide_several(visit: Visit) -> web.Response:
    ids, step = ticked_ids(visit), visit.form.get("do")
    if not ids:
        raise WebRefusal(_("Tick at least one row first."))
    if step == "approve":
        tell_several(visit, result := await bulk.approve(visit, ids), N_("Approved: {ids}."))
        if result.done:
            await warn_if_unread(visit)
    elif step == "reject":
        result = await bulk.reject(visit, ids, visit.form.get("note", ""))
        if not result.done:  # so that the note stays in its form
            raise result.refused[ids[0]]
        tell_several(visit, result, N_("Rejected: {ids}."))
    return visit.redirect("/review", page=visit.number("page", 1))
