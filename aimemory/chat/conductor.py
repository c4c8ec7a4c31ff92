"""Takes a message from the gateway to its end: gate, queue, turn, delivery, and the record."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import AsyncIterator
from functools import partial
from typing import cast

import discord
from cachetools import LRUCache

from ..base import clock
from ..base.errors import Refusal, Unloaded
from ..base.i18n import use_locale_of
from ..base.reasons import Declined, Reason
from ..conversation import consent
from ..conversation.call import Call, Summons
from ..conversation.channels import DISCORD_ERRORS, Channel, is_ignored, is_listed
from ..conversation.history import History, Seen
from ..conversation.reposting import Proxies
from ..conversation.speech import SPOKEN_TYPES, as_message, command_in
from ..core import Core
from ..knowledge.extraction.extractor import Extractor
from ..knowledge.recaller import Recaller
from ..memory import workflow
from ..provenance.reposts import WITHHELD
from ..wording import explain
from . import delivery, gate
from .delivery import ChannelOutlet, Outlet, SlashOutlet
from .grounding import Grounding, grounding_of
from .limits import RateLimits
from .outcomes import Outcome, is_personal, is_worth_a_notice
from .queue import TurnQueue
from .turn import Plan, Turn

# How long after sending a message a mention can still be edited into it.
EDIT_SECONDS = 300
# The longest that an unload waits for its callers to be told.
_FAREWELL_SECONDS = 2


class Conductor:
    def __init__(self, core: Core, recaller: Recaller, extractor: Extractor) -> None:
        self.history = History()
        self.limits = RateLimits()
        # By channel and caller; a caller of None is the channel's last turn, whoever's it was.
        self.outcomes: LRUCache[tuple[int, int | None], Outcome] = LRUCache(5000)
        self._core = core
        self._recaller = recaller
        self._extractor = extractor
        self._queue = TurnQueue()
        self._proxies = Proxies()
        # By message id: those that have called, and those that were deleted before their turn.
        self._called: LRUCache[int, None] = LRUCache(5000)
        self._lost: LRUCache[int, Summons] = LRUCache(5000)
        core.settings.observers.append(self._queue.settings_changed)

    async def hear(self, message: discord.Message) -> None:
        self.history.note(message)
        if not message.webhook_id:
            await self._consider(message)
        elif pair := self._proxies.posted(message):
            self._core.tasks.spawn(self._follow_repost(*pair))

    async def hear_edit(self, before: discord.Message | None, message: discord.Message) -> None:
        self.history.edited(message)
        if not message.edited_at or clock.now() - message.created_at.timestamp() > EDIT_SECONDS:
            return
        # Without the earlier text, a message that was answered before a restart would call again.
        if before and before.content != message.content:
            await self._consider(message, before)

    def hear_deletion(self, message: discord.Message) -> None:
        if pair := self._proxies.deleted(message):
            self._core.tasks.spawn(self._follow_repost(*pair))

    async def _consider(
        self, message: discord.Message, before: discord.Message | None = None
    ) -> None:
        author, guild, bot = message.author, message.guild, self._core.bot
        if author.bot or message.webhook_id or message.type not in SPOKEN_TYPES or not bot.user:
            return
        channel = cast(Channel, message.channel)
        try:
            settings = await self._core.settings.of(guild.id if guild else None)
        except Refusal:  # unreadable settings; any command there names the file
            return
        if settings.skipprefix and consent.is_skipped(self._core, message):
            return
        summons = gate.summons_in(message, channel, bot.user.id, settings)
        if before:
            had_called = gate.summons_in(before, channel, bot.user.id, settings) is summons
            if summons is not Summons.ADDRESSED or (
                had_called and not consent.is_skipped(self._core, before)
            ):
                return
        if summons is None and self.limits.is_follow_up(channel.id, author.id, settings):
            summons = None if gate.answers_another(message) else Summons.OVERHEARD
        if summons is None and not is_listed(settings, "spontaneous", channel):
            return
        if summons is not Summons.ADDRESSED and gate.is_announcement(message):
            return
        if isinstance(message.channel, discord.PartialMessageable):
            return
        if command_in(bot, message.content, await bot.get_valid_prefixes(guild)) is not None:
            return
        if summons is None:
            self.limits.count_message(channel.id)
            if not self.limits.may_join_in(channel.id, settings) or self._queue.is_busy(channel.id):
                return
        elif guild is None and self._core.settings.owner.dms:
            summons = Summons.ADDRESSED
        if message.id not in self._called:
            await self.answer_message(message, summons or Summons.SPONTANEOUS)

    async def _follow_repost(self, original: discord.Message, repost: discord.Message) -> None:
        core, channel = self._core, cast(Channel, repost.channel)
        core.reposts.add(repost.id, original.author.id)
        self.history.reposted(original, repost)
        summons = self._lost.pop(original.id, None)
        call = Call(channel, original.author, summons or Summons.ADDRESSED)
        with contextlib.suppress(Refusal):  # unreadable settings
            settings = await core.settings.of(call.guild_id)
            if consent.is_skipped(core, original):  # the proxy may have taken the prefix off
                core.reposts.add(repost.id, WITHHELD)
            elif summons:
                self._start(call, self.history.watch(repost, settings.history))

    async def answer_message(self, message: discord.Message, summons: Summons) -> None:
        call = Call(cast(Channel, message.channel), message.author, summons)
        if not call.spontaneous:
            self._called[message.id] = None
        if summons in (Summons.ASKED, Summons.QUICK):
            self._core.asked[message.id] = None
        settings = await self._core.settings.of(call.guild_id)
        self._start(call, self.history.watch(message, settings.history))

    def _start(self, call: Call, question: Seen) -> None:
        call.messages.append(question)
        outlet = ChannelOutlet(call, self.limits, self._core.tasks)
        self._core.tasks.spawn(self._serve_message(call, outlet))

    async def answer_slash(self, interaction: discord.Interaction, call: Call) -> None:
        outlet = SlashOutlet(interaction)
        if await self._admit(call, outlet):
            await interaction.response.defer(thinking=True)
            self._core.tasks.spawn(self._serve_slash(call, outlet, interaction.id))

    async def answer_cog(self, call: Call) -> str:
        """The text alone, for another cog. Raises a `Refusal` with the cause."""
        turn = self._core.tasks.spawn(self._serve_cog(call))  # so that it ends with the cog
        await asyncio.gather(turn, return_exceptions=True)
        result = Unloaded() if turn.cancelled() else turn.result()
        if isinstance(result, Refusal):
            raise result
        return result

    async def _serve_cog(self, call: Call) -> str | Refusal:
        try:
            await gate.check(self._core, call)
            if await is_ignored(self._core, call.channel):
                raise Declined(Reason.IGNORED)
            settings = await self._core.settings.of(call.guild_id)
            async with self._queue.turn(
                call, settings.cooldown, partial(self._recheck, call)
            ) as waited:
                plan = await self._plan(call, posts=False, waited=waited)
        except Refusal as refusal:
            return refusal
        return plan.text or Declined(Reason.EMPTY)

    def erase_person(self, user_id: int) -> None:
        self.history.clear()
        self._proxies = Proxies()
        self._core.reposts.erase_person(user_id)
        for key in [key for key in self.outcomes if key[1] == user_id]:
            del self.outcomes[key]

    async def _serve_message(self, call: Call, outlet: Outlet) -> None:
        await use_locale_of(self._core.bot, call.guild)
        if not await self._admit(call, outlet):
            return
        if not (
            self._queue.is_busy(call.channel.id) if call.spontaneous else self._queue.merge(call)
        ):
            await self._serve(call, outlet)

    async def _serve_slash(self, call: Call, outlet: Outlet, id_: int) -> None:
        if await self._serve(call, outlet):  # a follow-up needs the question as well as the answer
            self.history.note(as_message(self._core.bot, call.channel, call.author, id_, call.text))

    async def _admit(self, call: Call, outlet: Outlet) -> bool:
        try:
            await gate.check(self._core, call)
        except Declined as declined:
            why = explain(declined)
            if not call.spontaneous:
                self.outcomes[call.channel.id, call.author.id] = Outcome(clock.now(), False, (why,))
            await outlet.end_without_answer(why, notify=is_worth_a_notice(call, declined))
            return False
        return True

    async def _serve(self, call: Call, outlet: Outlet) -> bool:
        """Whether an answer was posted."""
        settings = await self._core.settings.of(call.guild_id)
        if not call.spontaneous:
            waiting = (explain(Declined(Reason.WAITING)),)
            self.outcomes[call.channel.id, call.author.id] = Outcome(clock.now(), False, waiting)
        try:
            async with contextlib.AsyncExitStack() as turn:
                async with _telling_of_unload(call, outlet):
                    waited = await turn.enter_async_context(
                        self._queue.turn(call, settings.cooldown, partial(self._recheck, call))
                    )
                    if call.spontaneous:
                        if not self.limits.may_join_in(call.channel.id, settings):
                            return False  # another turn came between the message and here
                        self.limits.end_quiet_spell(call.channel.id)
                    since = self._core.answers.changes
                    with outlet.working():
                        plan = await self._plan(call, posts=True, waited=waited)
                    grounding = await grounding_of(self._core, call, plan, self.history, since)
                    posted = await self._post(call, outlet, plan, grounding)
                reacted = await self._react(call, plan)
        except Refusal as refusal:
            if refusal == Declined(Reason.DELETED) and not call.spontaneous:
                self._queue.refund(call)
                for seen in call.messages:  # a proxy bot may be about to repost it
                    self._lost[seen.message.id] = call.summons
            why = self._record(call, refusal)
            await outlet.end_without_answer(why, notify=is_worth_a_notice(call, refusal))
            return False
        except Exception:
            why = self._record(call, Declined(Reason.UNEXPECTED))
            await outlet.end_without_answer(why, notify=not call.spontaneous)
            raise
        ending = Reason.ANSWERED if posted else Reason.REACTED if reacted else plan.quiet
        why = self._record(call, Declined(ending))
        if posted:
            with contextlib.suppress(Refusal):  # archived, or the disk failed: the reply stands
                await self._remember(call, plan, posted[0])
        else:
            await outlet.end_without_answer(
                why, notify=ending is Reason.EMPTY and not call.spontaneous
            )
        return bool(posted)

    async def _recheck(self, call: Call) -> int:
        await gate.check(self._core, call)
        return (await self._core.settings.of(call.guild_id)).cooldown

    async def _plan(self, call: Call, *, posts: bool, waited: bool) -> Plan:
        core = self._core
        if waited:  # a gate may have shut meanwhile
            await gate.check(core, call)
        route = await core.settings.route(call.guild_id, spontaneous=call.spontaneous)
        if route is None:
            raise Declined(Reason.NO_ENDPOINT)
        await consent.prepare(core, call.channel, call.author.id)
        turn = Turn(core, call, await core.settings.of(call.guild_id), route)
        return await turn.plan(self.history, self._recaller, posts=posts)

    async def _post(
        self, call: Call, outlet: Outlet, plan: Plan, grounding: Grounding | None
    ) -> list[discord.Message]:
        posted: list[discord.Message] = []
        try:
            async for message in outlet.post(delivery.with_emoji(plan.text, call.guild), plan.link):
                posted.append(message)
                if grounding:
                    grounding.record(message.id)
                self.history.note(message)  # the next turn may start before the gateway echoes it
        except DISCORD_ERRORS as error:
            failure = Declined(delivery.why_not_posted(error))
            if not posted:
                raise failure from error
            call.notes.append(failure)
        if posted:
            self.limits.end_quiet_spell(call.channel.id)
            if not call.spontaneous:
                self.limits.answered(call.channel.id, call.author.id)
        return posted

    async def _react(self, call: Call, plan: Plan) -> bool:
        reacted = False
        for emoji, message in plan.reactions:
            try:
                await delivery.react(message, emoji, self.limits)
                reacted = True
            except Declined as declined:
                call.notes.append(declined)
        return reacted

    async def _remember(self, call: Call, plan: Plan, answer: discord.Message) -> None:
        if plan.used:
            await workflow.adopt(await self._core.workspace(call.guild, call.author), plan.used)
        await self._extractor.note_turn(call, answer)

    def _record(self, call: Call, ending: Refusal) -> str:
        lines = tuple(dict.fromkeys(map(explain, [ending, *call.notes])))
        outcome = Outcome(clock.now(), call.spontaneous, lines)
        if not call.spontaneous:
            self.outcomes[call.channel.id, call.author.id] = outcome
        if not is_personal(ending):
            self.outcomes[call.channel.id, None] = outcome
        return lines[0]


@contextlib.asynccontextmanager
async def _telling_of_unload(call: Call, outlet: Outlet) -> AsyncIterator[None]:
    """Nothing but an unload cancels a turn."""
    try:
        yield
    except asyncio.CancelledError:
        farewell = outlet.end_without_answer(explain(Unloaded()), notify=not call.spontaneous)
        with contextlib.suppress(asyncio.TimeoutError):
            await asyncio.wait_for(farewell, _FAREWELL_SECONDS)
        raise
