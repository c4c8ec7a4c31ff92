"""Extraction and its drafts. A draft's text is only ever on a private screen."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Mapping
from functools import partial

import discord

from ...chat.extractor import Progress
from ...chat.sources import MAX_SCANNED
from ...i18n import _
from ...memory import workflow
from ...memory.records import JobResult, Text
from ...memory.workflow import Entry
from ...wording import explain
from ...wording.markup import when
from ...wording.memories import describe_job
from .. import paging
from ..asker import Asker, card
from ..screen import Form, Screen, Style, opens, show
from . import writing
from .common import add_way_back, row, similar_hint


async def draft_list(asker: Asker, /, *, page: int = 0) -> Screen:
    space = await asker.workspace()
    embed = card(
        _("My drafts"), _("You have no drafts. Extract finds lasting facts in what you wrote here.")
    )
    if last := space.member(asker.user.id).last_job:
        embed.add_field(name=_("Last extraction"), value=f"{when(last.at)}: {describe_job(last)}")
    screen = Screen(asker, "memory drafts", embed, private=True)
    paging.fill(
        screen,
        space.drafts_of(asker.user.id),
        page=page,
        pages=draft_list,
        row=lambda draft: row(draft.id, draft.text, numbered=False),
        pick=lambda asker, value: show(asker, partial(_draft, int(value))),
    )
    screen.button(_("Extract"), extract, "memory extract", row=2)
    add_way_back(screen)
    return screen


async def _draft(id_: int, asker: Asker) -> Screen:
    space = await asker.workspace()
    draft = space.draft(id_, asker.user.id)

    async def confirm(asker: Asker) -> None:
        await show(asker, draft_list, await writing.confirm(asker, Entry(draft.text, draft=id_)))

    async def rewrite(asker: Asker, values: Mapping[str, str]) -> None:
        text = Text.checked(values["body"], values["title"])
        await workflow.edit_draft(await asker.open_workspace(), id_, asker.user.id, text)
        await show(asker, partial(_draft, id_))

    async def discard(asker: Asker) -> None:
        await workflow.discard_draft(await asker.workspace(), id_, asker.user.id)
        await show(asker, draft_list, _("Deleted that draft for good."))

    title = _("Draft") + (f" · {draft.text.title}" if draft.text.title else "")
    embed = card(title, draft.text.body)
    source = asker.core.bot.get_partial_messageable(draft.source.channel, guild_id=asker.guild_id)
    link = f"{source.jump_url}/{draft.source.message}"
    embed.add_field(name=_("Source"), value=_("[Your message]({link})", link=link))
    if hint := await asker.patiently(similar_hint(space, draft.text)):
        embed.add_field(name=_("Check first"), value=hint)
    if asker.guild:
        embed.set_footer(
            text=_("Only you can see this draft. Once it is a memory, every member can read it.")
        )
    screen = Screen(asker, "memory drafts", embed, private=True)
    label = _("Confirm") if await asker.may("memory approve") else _("Submit for review")
    screen.button(label, confirm, "memory add", style=Style.success)
    fields = writing.text_fields(asker, draft.text, public=False)
    screen.button(_("Edit"), Form(_("Edit draft"), "memory drafts", fields, rewrite).open)
    screen.button(_("Delete for good"), discard, style=Style.danger)
    screen.button(_("Back"), opens(draft_list))
    return screen


async def extract(asker: Asker) -> None:
    dialog = _Dialog(asker)
    await asker.open_workspace()
    job = await asker.app.extractor.start(asker.channel, asker.user, asker.moment, dialog.update)
    await dialog.open()
    asker.core.tasks.spawn(dialog.close_after(job))


class _Dialog:
    """Follows a job. The job does not depend on it, so a failed edit is no error."""

    def __init__(self, asker: Asker) -> None:
        self._asker = asker
        self._message: discord.Message | None = None
        self._text = _("Reading your messages here…")

    async def open(self) -> None:
        shown = self._text
        self._message = await self._asker.say(embed=card(_("Extraction"), shown))
        if shown != self._text:
            await self._edit()

    async def update(self, progress: Progress) -> None:
        self._text = _(
            "Reading part {part} of {total}…", part=progress.done + 1, total=progress.total
        )
        if progress.waiting_for:
            self._text = explain(progress.waiting_for) + " " + _("The extraction goes on then.")
        await self._edit()

    async def close_after(self, job: asyncio.Task[JobResult | None]) -> None:
        await asyncio.wait([job])
        result = None if job.cancelled() or job.exception() else job.result()
        self._text = describe_job(result) if result else _("The extraction was cancelled.")
        if result and result.scan_limit_reached:
            self._text += " " + _(
                "It reached its limit: only the latest {most} messages were scanned.",
                most=MAX_SCANNED,
            )
        screen = Screen(self._asker, "memory drafts")
        if result and result.drafts:
            screen.button(_("Open my drafts"), opens(draft_list), style=Style.primary)
        await self._edit(screen.listening())

    async def _edit(self, view: Screen | None = None) -> None:
        if self._message:
            with contextlib.suppress(discord.HTTPException):
                await self._message.edit(embed=card(_("Extraction"), self._text), view=view)
