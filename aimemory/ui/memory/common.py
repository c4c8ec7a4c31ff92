"""Pieces that the memory screens share."""

from __future__ import annotations

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager

import discord

from ...base import clock
from ...base.errors import Refusal
from ...base.i18n import _
from ...knowledge.extraction.own_messages import MAX_SCANNED
from ...memory.records import JobResult, Memory, Text
from ...memory.refusals import AlreadyDecided, Conflict, Duplicate, Stale, Unknown
from ...memory.workspace import Workspace
from ...wording import explain
from ...wording.markup import excerpt, shorten
from ...wording.memories import describe_fields, describe_job
from ..asker import Asker
from ..paging import Row
from ..screen import Builder, Handler, Screen, offer, show

# What follows a form: it gets the sentence that says what was done.
Then = Callable[[Asker, str], Awaitable[object]]

# As many similar memories as one card shows.
MAX_SIMILAR = 3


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


def is_frozen(asker: Asker, space: Workspace) -> bool:
    return space.archived or (space.personal and not asker.core.settings.owner.dms)


def is_hidden(asker: Asker) -> bool:
    """Whether the message that was clicked is for them alone."""
    message = asker.interaction.message if asker.interaction else None
    return asker.guild is None or (message is not None and message.flags.ephemeral)


async def is_public(asker: Asker, memory: Memory) -> bool:
    """Whether its text may be shown to everyone in this channel."""
    return memory.id in (await asker.view(public=True)).active and await asker.memory_is_public()


async def is_secret_here(asker: Asker, id_: int) -> bool:
    """Whether a public answer about this id could betray a memory for other channels.

    For somebody who can read such memories it holds for an unused id too, or the two answers
    would tell which ids are in use.
    """
    mine, public = await asker.view(deleted=True), await asker.view(public=True, deleted=True)
    try:
        public.memory(id_)
    except Unknown:
        return len(mine.active) > len(public.active) or len(mine.deleted()) > len(public.deleted())
    return False


async def say_privately(asker: Asker, text: str) -> None:
    """After a typed command, behind a button."""
    if asker.can_be_private:
        await asker.say(text)
    else:
        await offer(asker, "memory", lambda asker: asker.say(text))


async def discreetly(asker: Asker, id_: int, handler: Handler) -> None:
    """Show something of a memory: behind a button, if a public answer could betray it."""
    if asker.can_be_private or not await is_secret_here(asker, id_):
        await handler(asker)
    else:
        await offer(asker, asker.command, handler)


@asynccontextmanager
async def discreet_refusals(asker: Asker, id_: int) -> AsyncIterator[Then]:
    """Change a memory at once, but keep the answer from betraying it. Gives the way to answer."""
    secret = not asker.can_be_private and await is_secret_here(asker, id_)
    try:
        yield say_privately if secret else Asker.say
    except Refusal as refusal:
        # The memory that it would repeat has the audience that was asked for.
        repeats_secret = isinstance(refusal, Duplicate) and await is_secret_here(
            asker, refusal.existing
        )
        if asker.can_be_private or not (secret or repeats_secret):
            raise
        await say_privately(asker, explain(refusal))


def job_report(result: JobResult) -> str:
    if not result.scan_limit_reached:
        return describe_job(result)
    limit = _(
        "It reached its limit: only the latest {most} messages were scanned.", most=MAX_SCANNED
    )
    return f"{describe_job(result)} {limit}"


def row(id_: int, text: Text, mark: str = "", *, numbered: bool = True, most: int = 110) -> Row:
    """Drafts show no number: theirs would tell how many drafts other people have."""
    title = f"**{excerpt(text.title, 50)}** · " if text.title else ""
    number = f"#{id_} " if numbered else ""
    line = f"{f'`#{id_}`' if numbered else '•'} {mark}{title}{excerpt(text.body, most)}"
    return Row(str(id_), line, number + (text.title or text.body))


def titled(heading: str, text: Text) -> str:
    return f"{heading} · {text.title}" if text.title else heading


def add_way_back(screen: Screen) -> None:
    screen.button(_("Overview"), lambda asker: show(asker, asker.app.overview), "memory", row=2)


def add_fields(embed: discord.Embed, text: Text, guild: discord.Guild | None) -> None:
    if line := describe_fields(text, guild, clock.now()):
        embed.add_field(name=_("Applies to"), value=line, inline=False)


def similar_ids(memories: Sequence[Memory]) -> str:
    ids = ", ".join(f"#{each.id}" for each in memories)
    return _("Similar memories exist: {ids}.", ids=ids) if ids else ""


def add_similar(embed: discord.Embed, memories: Sequence[Memory]) -> None:
    if memories:
        lines = [row(each.id, each.text, most=200).line for each in memories[:MAX_SIMILAR]]
        value = "\n".join([similar_ids(memories), *(shorten(line, 300) for line in lines)])
        embed.add_field(name=_("Check first"), value=value, inline=False)
