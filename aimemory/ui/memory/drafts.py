"""Extraction and its drafts. A draft's text is only ever on a private screen."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Mapping
from functools import partial

import discord

from ...base.i18n import _
from ...knowledge.extraction.run import Progress
from ...memory import workflow
from ...memory.records import JobResult, Text
from ...memory.refusals import Stale
from ...memory.workflow import Entry
from ...wording import explain
from ...wording.markup import when
from .. import paging
from ..asker import Asker, card
from ..screen import Builder, Form, Screen, Style, opens, show
from . import writing
from .common import (
    add_way_back,
    applies_at_once,
    is_frozen,
    job_report,
    or_newer,
    row,
    similar_hint,
    titled,
    writable,
)

_BAR = 10


async def draft_list(asker: Asker, /, *, page: int = 0) -> Screen:
    space = await asker.workspace()
    embed = card(
        _("My drafts"), _("You have no drafts. Extract finds lasting facts in what you wrote here.")
    )
    if dues := [
        job.due for job in space.contents.store.head.jobs.values() if job.author == asker.user.id
    ]:
        state = _("It is under way.")
        if min(dues) > space.now():
            state = _("Your latest turns will be read {when}.", when=when(min(dues)))
        embed.add_field(name=_("Extraction"), value=state, inline=False)
    if last := space.member(asker.user.id).last_job:
        embed.add_field(name=_("Last extraction"), value=f"{when(last.at)}: {job_report(last)}")
    screen = Screen(asker, "memory drafts", embed, private=True)
    paging.fill(
        screen,
        space.contents.drafts_of(asker.user.id),
        page=page,
        pages=draft_list,
        row=lambda draft: row(draft.id, draft.text, numbered=False),
        pick=lambda asker, value: show(asker, partial(_draft, int(value), page)),
    )
    screen.button(_("Extract"), extract, "memory extract", row=2, disabled=is_frozen(asker, space))
    if asker.channel.id in space.member(asker.user.id).read and not is_frozen(asker, space):
        _offer_to_extract_all(screen, row=2)
    add_way_back(screen)
    return screen


def _offer_to_extract_all(screen: Screen, row: int | None = None) -> None:
    everything = partial(extract, everything=True)
    screen.button(_("Read all my messages again"), everything, "memory extract", row=row)


async def _draft(id_: int, page: int, asker: Asker) -> Screen:
    space = await asker.workspace()
    draft, back = space.contents.draft(id_, asker.user.id), partial(draft_list, page=page)
    again = partial(_draft, id_, page)

    async def confirm(asker: Asker) -> None:
        entry = Entry(draft.text, draft=id_, seen=draft.text)
        await show(asker, back, await writing.confirm(asker, entry))

    async def discard(asker: Asker) -> None:
        await asker.patiently(
            workflow.discard_draft(await asker.workspace(), id_, asker.user.id, draft.text)
        )
        await show(asker, back, _("Deleted that draft for good."))

    embed = card(titled(_("Draft"), draft.text), draft.text.body)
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
    label = _("Confirm") if await applies_at_once(asker) else _("Submit for review")
    screen.button(label, or_newer(confirm, again), "memory add", style=Style.success)
    screen.button(_("Edit"), partial(_edit, id_, again))
    screen.button(_("Delete for good"), or_newer(discard, again), style=Style.danger)
    screen.button(_("Back"), opens(back))
    return screen


async def _edit(id_: int, its_card: Builder, asker: Asker) -> None:
    seen = (await asker.workspace()).contents.draft(id_, asker.user.id).text

    async def rewrite(asker: Asker, values: Mapping[str, str]) -> None:
        text = Text.checked(values["body"], values["title"])
        space = await asker.workspace_to_add_to()
        try:
            await asker.patiently(workflow.edit_draft(space, id_, asker.user.id, text, seen))
        except Stale as stale:
            await show(asker, its_card)
            await asker.report(stale)  # hands back what they typed
        else:
            await show(asker, its_card)

    fields = writing.text_fields(asker, seen, public=False)
    await Form(_("Edit draft"), "memory drafts", fields, rewrite).open(asker)


async def extract(asker: Asker, everything: bool = False) -> None:
    """With `everything`, messages that an earlier extraction read are read again."""
    dialog = _Dialog(asker)
    await writable(asker)
    job = await asker.patiently(
        asker.app.extractor.start(
            asker.channel, asker.user, asker.moment, dialog.update, everything
        )
    )
    await dialog.open()
    asker.core.tasks.spawn(dialog.close_after(job))


class _Dialog:
    """Follows a job. The job does not depend on it, so a failed edit is no error."""

    def __init__(self, asker: Asker) -> None:
        self._asker = asker
        self._message: discord.Message | None = None
        self._embed = _under_way(_("Reading your messages here…"))

    async def open(self) -> None:
        shown = self._embed
        self._message = await self._asker.say(embed=shown)
        if shown is not self._embed:
            await self._edit()

    async def update(self, progress: Progress) -> None:
        done, total = progress.done, progress.total
        text = _("Reading part {part} of {total}…", part=done + 1, total=total)
        if progress.waiting_for:
            text = explain(progress.waiting_for) + " " + _("The extraction goes on then.")
        filled = _BAR * done // total
        self._embed = _under_way(f"{text}\n{'▰' * filled}{'▱' * (_BAR - filled)}")
        await self._edit()

    async def close_after(self, job: asyncio.Task[JobResult | None]) -> None:
        await asyncio.wait([job])
        result = None if job.cancelled() or job.exception() else job.result()
        text = job_report(result) if result else _("The extraction was cancelled.")
        self._embed = card(_("Extraction"), text)
        screen = Screen(self._asker, "memory drafts")
        if result and result.drafts:
            screen.button(_("Open my drafts"), opens(draft_list), style=Style.primary)
        if result and result.skipped:
            _offer_to_extract_all(screen)
        await self._edit(screen.listening())

    async def _edit(self, view: Screen | None = None) -> None:
        if self._message:
            with contextlib.suppress(discord.HTTPException):
                await self._message.edit(embed=self._embed, view=view)


def _under_way(text: str) -> discord.Embed:
    footer = _("You need not wait: the result will be in [p]memory drafts.")
    return card(_("Extraction"), text).set_footer(text=footer)
