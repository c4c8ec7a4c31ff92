"""Pieces that the memory screens share."""

from __future__ import annotations

from collections.abc import Awaitable, Callable

from ...base.i18n import _
from ...knowledge.extraction.own_messages import MAX_SCANNED
from ...memory.records import JobResult, Text
from ...memory.refusals import AlreadyDecided, Archived, Conflict, Stale
from ...memory.workspace import Workspace
from ...wording import explain
from ...wording.markup import excerpt
from ...wording.memories import describe_job
from ..asker import Asker
from ..paging import Row
from ..screen import Builder, Handler, Screen, show

# What follows a form: it gets the sentence that says what was done.
Then = Callable[[Asker, str], Awaitable[object]]


def back_to(build: Builder) -> Then:
    """Bring the screen that a form was opened from up to date."""
    return lambda asker, done: show(asker, build, done)


def or_newer(handler: Handler, again: Builder) -> Handler:
    """If the clicked card turns out to be stale, show it again as it is by now."""

    async def guarded(asker: Asker) -> None:
        try:
            await handler(asker)
        except (Stale, Conflict, AlreadyDecided) as refusal:
            await show(asker, again, explain(refusal))

    return guarded


async def writable(asker: Asker) -> Workspace:
    """Refuses before somebody has typed a text that could not be saved."""
    space = await asker.workspace_to_add_to()
    if space.archived:
        raise Archived
    return space


def is_frozen(asker: Asker, space: Workspace) -> bool:
    return space.archived or (space.personal and not asker.core.settings.owner.dms)


async def applies_at_once(asker: Asker) -> bool:
    return asker.guild is None or await asker.may("memory approve")


def job_report(result: JobResult) -> str:
    if not result.scan_limit_reached:
        return describe_job(result)
    limit = _(
        "It reached its limit: only the latest {most} messages were scanned.", most=MAX_SCANNED
    )
    return f"{describe_job(result)} {limit}"


def row(id_: int, text: Text, mark: str = "", *, numbered: bool = True) -> Row:
    """Drafts show no number: theirs would tell how many drafts other people have."""
    title = f"**{excerpt(text.title, 50)}** · " if text.title else ""
    number = f"#{id_} " if numbered else ""
    line = f"{f'`#{id_}`' if numbered else '•'} {mark}{title}{excerpt(text.body, 110)}"
    return Row(str(id_), line, number + (text.title or text.body))


def titled(heading: str, text: Text) -> str:
    return f"{heading} · {text.title}" if text.title else heading


def add_way_back(screen: Screen, row: int = 2) -> None:
    screen.button(_("Overview"), _back_to_panel, "memory", row=row)


async def _back_to_panel(asker: Asker) -> None:
    from .panel import panel

    await show(asker, panel)


async def similar_hint(space: Workspace, text: Text, itself: int | None = None) -> str:
    ids = [
        id_
        for id_ in (await space.contents.index()).similar(space.readable(text.body))
        if id_ != itself
    ]
    numbers = ", ".join(f"#{id_}" for id_ in ids)
    return _("Similar memories exist: {ids}.", ids=numbers) if ids else ""
