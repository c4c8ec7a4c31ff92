"""Takes a message from the gateway to its end: gate, queue, turn, delivery, and the record."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass
from typing import cast

import discord

from .. import clock
from ..core import Core
from ..errors import Refusal
from ..i18n import speak_for
from ..memory import workflow
from ..reasons import Declined, Reason
from ..usage.ledger import CapReached
from ..wording import explain
from . import delivery, gate
from .call import Call, Summons
from .delivery import ChannelOutlet, Outlet, SlashOutlet
from .extractor import Extractor
from .history import DISCORD_ERRORS, Channel, History
from .lanes import Lanes
from .pace import Pace
from .recaller import Recaller
from .recent import Recent
from .speech import SPOKEN_TYPES, as_message, command_in
from .turn import Plan, Turn

_NEVER_A_NOTICE = {
    Reason.DISABLED,
    Reason.IGNORED,
    Reason.CANNOT_SEND,
    Reason.LOCKED,
    Reason.DELETED,
    Reason.NOT_POSTED,
}
_NOTICE_IF_ASKED = {Reason.ROLES, Reason.DMS_OFF}
_NOTICE_IF_ADDRESSED = {Reason.THREAD, Reason.ELSEWHERE, Reason.OPTED_OUT, Reason.NO_ENDPOINT}


@dataclass(frozen=True)
class Outcome:
    """Already in words, since an error would keep its frames, and so people's text, alive."""

    at: float
    spontaneous: bool
    lines: tuple[str, ...]


class Conductor:
    def __init__(self, core: Core, recaller: Recaller, extractor: Extractor) -> None:
        self.history = History()
        self.pace = Pace()
        # By channel and caller; a caller of None is the channel's last turn, whoever's it was.
        self.outcomes: Recent[tuple[int, int | None], Outcome] = Recent()
        self._core = core
        self._recaller = recaller
        self._extractor = extractor
        self._lanes = Lanes()

    async def hear(self, message: discord.Message) -> None:
        self.history.note(message)
        author, guild, bot = message.author, message.guild, self._core.bot
        if author.bot or message.webhook_id or message.type not in SPOKEN_TYPES or not bot.user:
            return
        channel = cast(Channel, message.channel)
        try:
            settings = await self._core.settings.of(guild.id if guild else None)
        except Refusal:  # unreadable settings; any command there names the file
            return
        summons = gate.summons_in(message, channel, bot.user.id, settings)
        if summons is None and self.pace.is_follow_up(channel.id, author.id, settings):
            summons = None if gate.answers_another(message) else Summons.OVERHEARD
        if summons is None and not gate.is_listed(settings, "spontaneous", channel):
            return
        if summons is not Summons.ADDRESSED and gate.is_announcement(message):
            return
        if isinstance(message.channel, discord.PartialMessageable):
            return
        if command_in(bot, message.content, await bot.get_valid_prefixes(guild)) is not None:
            return
        if summons is None:
            self.pace.count_message(channel.id)
            if not self.pace.may_join_in(channel.id, settings) or self._lanes.is_busy(channel.id):
                return
        elif guild is None and self._core.settings.owner.dms:
            summons = Summons.ADDRESSED
        await self.answer_message(message, summons or Summons.SPONTANEOUS)

    async def answer_message(self, message: discord.Message, summons: Summons) -> None:
        call = Call(cast(Channel, message.channel), message.author, summons)
        settings = await self._core.settings.of(call.guild_id)
        call.messages.append(self.history.watch(message, settings.history))
        outlet = ChannelOutlet(call, self.pace, self._core.tasks)
        self._core.tasks.spawn(self._serve_message(call, outlet))

    async def answer_slash(self, interaction: discord.Interaction, call: Call) -> None:
        outlet = SlashOutlet(interaction)
        if await self._admit(call, outlet):
            await interaction.response.defer(thinking=True)
            self._core.tasks.spawn(self._serve_slash(call, outlet, interaction.id))

    async def answer_cog(self, call: Call) -> str:
        """The text alone, for another cog. Raises a `Refusal` with the cause."""
        await gate.check(self._core, call)
        if await gate.is_ignored(self._core, call.channel):
            raise Declined(Reason.IGNORED)
        settings = await self._core.settings.of(call.guild_id)
        async with self._lanes.turn(call, settings.cooldown) as waited:
            plan = await self._plan(call, posts=False, waited=waited)
        if not plan.text:
            raise Declined(Reason.EMPTY)
        return plan.text

    def erase_person(self, user_id: int) -> None:
        self.history.clear()
        for key in [key for key in self.outcomes if key[1] == user_id]:
            del self.outcomes[key]

    async def _serve_message(self, call: Call, outlet: Outlet) -> None:
        await speak_for(self._core.bot, call.guild)
        if not await self._admit(call, outlet):
            return
        if not (
            self._lanes.is_busy(call.channel.id) if call.spontaneous else self._lanes.merge(call)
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
            await outlet.end_without_answer(why, notify=_is_worth_a_notice(call, declined))
            return False
        return True

    async def _serve(self, call: Call, outlet: Outlet) -> bool:
        """Whether an answer was posted."""
        settings = await self._core.settings.of(call.guild_id)
        if not call.spontaneous:
            waiting = (explain(Declined(Reason.WAITING)),)
            self.outcomes[call.channel.id, call.author.id] = Outcome(clock.now(), False, waiting)
        try:
            async with self._lanes.turn(call, settings.cooldown) as waited:
                if call.spontaneous:
                    if not self.pace.may_join_in(call.channel.id, settings):
                        return False  # another turn came between the message and here
                    self.pace.end_lull(call.channel.id)
                with outlet.working():
                    plan = await self._plan(call, posts=True, waited=waited)
                posted = await self._post(call, outlet, plan)
                reacted = await self._react(call, plan)
        except Refusal as refusal:
            why = self._record(call, refusal)
            await outlet.end_without_answer(why, notify=_is_worth_a_notice(call, refusal))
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

    async def _plan(self, call: Call, *, posts: bool, waited: bool) -> Plan:
        core = self._core
        if waited:  # a gate may have shut meanwhile
            await gate.check(core, call)
        route = await core.settings.route(call.guild_id, spontaneous=call.spontaneous)
        if route is None:
            raise Declined(Reason.NO_ENDPOINT)
        turn = Turn(core, call, await core.settings.of(call.guild_id), route)
        return await turn.plan(self.history, self._recaller, posts=posts)

    async def _post(self, call: Call, outlet: Outlet, plan: Plan) -> list[discord.Message]:
        posted: list[discord.Message] = []
        try:
            async for message in outlet.post(delivery.with_emoji(plan.text, call.guild), plan.link):
                posted.append(message)
                self.history.note(message)  # the next turn may start before the gateway echoes it
        except DISCORD_ERRORS as error:
            failure = Declined(delivery.why_not_posted(error))
            if not posted:
                raise failure from error
            call.notes.append(failure)
        if posted:
            self.pace.end_lull(call.channel.id)
            if not call.spontaneous:
                self.pace.answered(call.channel.id, call.author.id)
        return posted

    async def _react(self, call: Call, plan: Plan) -> bool:
        reacted = False
        for emoji, message in plan.reactions:
            try:
                await delivery.react(message, emoji, self.pace)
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
        if not _is_personal(ending):
            self.outcomes[call.channel.id, None] = outcome
        return lines[0]


def _is_worth_a_notice(call: Call, refusal: Refusal) -> bool:
    """One rule, whether a gate was shut at once or while the call waited."""
    reason = refusal.reason if isinstance(refusal, Declined) else None
    if call.spontaneous or reason in _NEVER_A_NOTICE:
        return False
    if reason in _NOTICE_IF_ASKED:
        return call.summons in (Summons.ASKED, Summons.QUICK)
    return reason not in _NOTICE_IF_ADDRESSED or call.summons is not Summons.OVERHEARD


def _is_personal(ending: Refusal) -> bool:
    """Whether it is about the caller, and so no business of others who ask `ai why`."""
    if isinstance(ending, CapReached):
        return ending.cap == "membercalls"
    return ending in (Declined(Reason.OPTED_OUT), Declined(Reason.IGNORED))
