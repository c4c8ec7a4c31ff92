"""Tells people about proposals and drafts: cards in the review channel, and DMs on request."""

from __future__ import annotations

import asyncio
import contextlib
import re
from collections import defaultdict
from typing import Any, cast

import discord

from ...actions import review_cards
from ...actions.submissions import memory_of, with_similar
from ...app import App
from ...base.errors import Refusal
from ...base.i18n import _, use_locale_of
from ...chat.delivery import NO_PINGS
from ...conversation.channels import Channel
from ...memory.records import Job, JobResult, Place, Proposal
from ...memory.workspace import Changed, Workspace
from ...wording.memories import STATES, why_closed
from ..asker import Asker
from ..screen import Style, handle
from . import proposals
from .common import job_report
from .review_card import review_card


class ReviewButton(
    discord.ui.DynamicItem[discord.ui.Button[Any]],
    template=r"aimemory:(?P<verdict>approve|reject):(?P<id>\d+)",
):
    """A review card's button. All that it needs is in its id, so it outlives a restart."""

    def __init__(self, verdict: str, id_: int, *, disabled: bool = False) -> None:
        label, style = (
            (_("Approve"), Style.success) if verdict == "approve" else (_("Reject"), Style.danger)
        )
        custom_id = f"aimemory:{verdict}:{id_}"
        super().__init__(
            discord.ui.Button(label=label, style=style, custom_id=custom_id, disabled=disabled)
        )
        self._verdict, self._proposal = verdict, id_

    @classmethod
    async def from_custom_id(
        cls,
        interaction: discord.Interaction[Any],
        item: discord.ui.Item[Any],
        match: re.Match[str],
        /,
    ) -> ReviewButton:
        return cls(match["verdict"], int(match["id"]))

    async def callback(self, interaction: discord.Interaction[Any]) -> None:
        await handle(interaction, f"memory {self._verdict}", self._decide)

    async def _decide(self, asker: Asker) -> None:
        if self._verdict == "approve":
            await asker.say(await proposals.approve(asker, self._proposal))
        else:
            await proposals.ask_for_note(self._proposal, Asker.say, asker)


class Announcer:
    """Keeps the review channel's cards up to date, and sends the DMs that people asked for."""

    def __init__(self, app: App) -> None:
        self._app, self._core = app, app.core
        # A server's cards are written in turn, so that a late edit never undoes a later one.
        self._turns: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)
        self.listen()

    def listen(self) -> None:
        if self._on_change not in self._core.library.observers:
            self._core.library.observers.append(self._on_change)
            self._app.extractor.observers.append(self._on_job)

    def _on_change(self, space: Workspace, changed: Changed) -> None:
        spawn = self._core.tasks.spawn
        for before, after in changed.proposals:
            if after is None:
                if before and before.card:
                    spawn(self._remove_card(before.card))
            elif before is None or (after.card and before.card):
                spawn(self._write_card(space, after.id))
            if (
                before
                and after
                and before.state != after.state
                and (after.reviewer or after.closed_as)
            ):
                spawn(self._tell_author(space, after))
        # A new text puts pending edits in conflict. Deleting takes the text off every card.
        pairs = [(before, after) for before, after in changed.memories if before and after]
        edited = {after.id for before, after in pairs if before.text != after.text}
        flipped = {after.id for before, after in pairs if before.deleted != after.deleted}
        for proposal in review_cards.every_proposal(space) if edited or flipped else ():
            id_ = memory_of(proposal)
            if proposal.card and (
                flipped & {id_, proposal.result} or (id_ in edited and proposal.state == "pending")
            ):
                spawn(self._write_card(space, proposal.id))

    async def _write_card(self, space: Workspace, id_: int) -> None:
        bot = self._core.bot
        await use_locale_of(bot, bot.get_guild(space.owner_id))
        # The queue in `memory review` works whether or not a card can be posted.
        with contextlib.suppress(discord.HTTPException, Refusal):
            async with self._turns[space.owner_id]:
                if place := review_cards.card_of(space, id_):
                    contents = await self._contents(space, id_, place.channel)
                    await self._message(place).edit(**contents)
                else:
                    await self._post_card(space, id_)

    async def _post_card(self, space: Workspace, id_: int) -> None:
        for channel_id in (await self._core.settings.of(space.guild_id)).reviewchannel:
            channel = self._core.bot.get_partial_messageable(channel_id)
            sent = await self._contents(space, id_, channel_id)
            message = await channel.send(**sent)
            try:
                await review_cards.attach(space, id_, Place(channel_id, message.id))
            except Refusal:  # erased meanwhile, and nothing would ever take the card down
                await message.delete()
                return
            current = await self._contents(space, id_, channel_id)
            if current["embed"] != sent["embed"]:  # it, or its memory, changed meanwhile
                await message.edit(**current)

    async def _remove_card(self, place: Place) -> None:
        with contextlib.suppress(discord.HTTPException):
            await self._message(place).delete()

    def _message(self, place: Place) -> discord.PartialMessage:
        return self._core.bot.get_partial_messageable(place.channel).get_partial_message(
            place.message
        )

    async def _tell_author(self, space: Workspace, proposal: Proposal) -> None:
        await use_locale_of(self._core.bot, self._core.bot.get_guild(space.owner_id))
        text = _(
            "Your proposal #{id} was {state}.",
            id=proposal.id,
            state=_(STATES[proposal.state]),
        )
        note = "\n" + _("Note: {note}", note=proposal.note) if proposal.note else ""
        await self._dm(
            space, proposal.author, why_closed(proposal) if proposal.closed_as else text + note
        )

    def _on_job(self, space: Workspace, job: Job, result: JobResult) -> None:
        if result.drafts or result.failure:
            self._core.tasks.spawn(self._tell_of_job(space, job, result))

    async def _tell_of_job(self, space: Workspace, job: Job, result: JobResult) -> None:
        await use_locale_of(self._core.bot, self._core.bot.get_guild(space.owner_id))
        where = _("Run `[p]memory drafts` in {channel}.", channel=f"<#{job.channel}>")
        if space.personal:
            where = _("`[p]memory drafts` opens them.")
        text = job_report(result)
        await self._dm(space, job.author, f"{text} {where}" if result.drafts else text)

    async def _dm(self, space: Workspace, user_id: int | None, text: str) -> None:
        if user_id is None or not space.member(user_id).notify:
            return
        guild = self._core.bot.get_guild(space.owner_id)
        heading = f"**{discord.utils.escape_markdown(guild.name)}**: " if guild else ""
        with contextlib.suppress(discord.HTTPException):  # their DMs may be closed
            user = await self._core.bot.get_or_fetch_user(user_id)
            await user.send(heading + text, allowed_mentions=NO_PINGS, suppress_embeds=True)

    async def _contents(self, space: Workspace, id_: int, channel_id: int) -> dict[str, Any]:
        channel = cast(Channel | None, self._core.bot.get_channel(channel_id))
        submission = await with_similar(review_cards.seen_in(space, channel), id_)
        view = None
        if submission.proposal.state == "pending":
            view = discord.ui.View(timeout=None)
            view.add_item(ReviewButton("approve", id_, disabled=submission.conflict))
            view.add_item(ReviewButton("reject", id_))
            view.stop()  # so that it is not stored: the registered class answers the clicks
        embed = review_card(submission, self._core.bot.get_guild(space.owner_id))
        return {"embed": embed, "view": view, "allowed_mentions": NO_PINGS}
