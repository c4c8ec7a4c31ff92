"""One turn: gather the context, ask the model, and keep what it is allowed to do."""

from __future__ import annotations

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import discord

from ..base.errors import Refusal
from ..base.reasons import Declined, Reason, SearchFailed
from ..conversation.attachments import Downloads
from ..conversation.audiences import model_in
from ..conversation.call import Call
from ..conversation.channels import is_listed, place_of
from ..conversation.history import History
from ..conversation.images import Images
from ..conversation.transcript import Transcriber, Transcript
from ..core import Core
from ..knowledge.recaller import Recaller
from ..llm.model import Citation, Completion, supports_native_search
from ..llm.requests import Request
from ..memory.recall import Offer
from ..net.failures import ServiceError
from ..net.websearch import Result
from ..settings.declared import SERVER_SETTINGS, ServerSettings
from ..settings.store import Route
from ..usage.ledger import Bill
from ..wording import explain
from . import gate, prompt
from .answer import Answer
from .reader import read

_MAX_SOURCES = 3
# Up to this many characters, building a prompt is not worth the trip to a thread.
_SHORT = 8000


@dataclass(frozen=True)
class Plan:
    """What the bot will do. Without text, `quiet` says why."""

    text: str
    quiet: Reason
    link: discord.Message | None
    reactions: Sequence[tuple[str, discord.Message]]
    used: Sequence[int]
    offered: frozenset[int]  # the memories that the model was shown


class Turn:
    def __init__(self, core: Core, call: Call, settings: ServerSettings, route: Route) -> None:
        self._core = core
        self._call = call
        self._settings = settings
        self._route = route
        self._transcript = Transcript()
        self._offers: Sequence[Offer] = ()
        self._images = Images(route.endpoint)

    async def plan(self, history: History, recaller: Recaller, *, posts: bool) -> Plan:
        """Without `posts` the text goes to another cog, so nothing can be done in the channel."""
        call, downloads = self._call, Downloads()
        transcriber = Transcriber(self._core, call, self._settings, downloads)
        self._transcript = await transcriber.read(history)
        if self._settings.images:
            await self._images.load(self._transcript.pictures, downloads, history.images_taken)
        brief = await self._brief(posts)
        self._offers = await self._recall(recaller, brief)
        if not self._offers:
            brief = replace(brief, directives=brief.directives - {"used"})
        asked, answer = await self._ask(await self._build(brief))
        silent = answer.silent and "silent" in brief.directives
        # With none on offer, directives alone are no choice: the caller hears that nothing came.
        quiet = (
            Reason.ONLY_DIRECTIVES if answer.had_directive and brief.directives else Reason.EMPTY
        )
        if answer.search and "search" in brief.directives and not silent:
            await gate.check(self._core, call)  # the caller may have opted out meanwhile
            answer = await self._with_search(brief, answer, answer.search)
            quiet = Reason.EMPTY  # the model meant to answer
        return Plan(
            "" if silent else self._with_refused_images(answer.text),
            Reason.SILENT if silent else quiet,
            self._link(asked, answer.reply_to if "reply" in brief.directives else None),
            self._reactions(asked, answer, allowed="react" in brief.directives),
            answer.used if "used" in brief.directives else (),
            asked.memories,
        )

    async def _brief(self, posts: bool) -> prompt.Brief:
        call, settings, guild = self._call, self._settings, self._call.guild
        allowed = {
            "silent": posts,
            "reply": bool(call.messages),
            "react": posts and is_listed(settings, "react", call.channel),
            "used": posts and not call.quick,
            "search": settings.search not in ("off", "native") and not call.quick,
        }
        offering = settings.directives or call.spontaneous
        personas = (await self._core.settings.stored(call.guild_id)).personas
        return prompt.Brief(
            self._own_names()[0],
            guild.name if guild else None,
            personas.get(place_of(call.channel), settings.persona),
            frozenset(name for name, here in allowed.items() if here and offering),
            call.spontaneous,
            SERVER_SETTINGS["timezone"].kind.typed(settings.timezone),
        )

    def _own_names(self) -> tuple[str, str]:
        channel = self._call.channel
        me = channel.me if isinstance(channel, discord.DMChannel) else channel.guild.me
        return me.display_name, me.name

    async def _recall(self, recaller: Recaller, brief: prompt.Brief) -> Sequence[Offer]:
        core, call, transcript = self._core, self._call, self._transcript
        if call.quick or not is_listed(self._settings, "read", call.channel):
            return ()
        if not core.library.exists(call.guild_id or call.author.id, personal=not call.guild):
            return ()
        room = prompt.room_for_memories(brief, transcript, self._route.context)
        question = transcript.asked.replace(f"@{brief.name}", " ")
        try:
            space = await core.workspace(call.guild, call.author)
        except Refusal as unreadable:  # the bot can still talk
            call.notes.append(unreadable)
            return ()
        talk = [line.said.replace(f"@{brief.name}", " ") for line in transcript.talk]
        if title := transcript.place and transcript.place.title:
            if transcript.question[0].label == transcript.opener:
                question = f"{title}\n{question}"
            else:
                talk.insert(0, title)
        offers = await recaller.offers(
            space, model_in(core, call.channel, call.author.id), question, talk, room
        )
        if recaller.is_failing(space):
            call.notes.append(Declined(Reason.NO_MEANING))
        return [
            replace(
                offer, memory=space.contents.as_read(offer.memory), body=space.readable(offer.body)
            )
            for offer in offers
        ]

    async def _build(self, brief: prompt.Brief, results: Sequence[Result] = ()) -> prompt.Prompt:
        transcript, images = self._transcript, self._images
        work = partial(
            prompt.build,
            brief,
            transcript,
            self._route.context,
            self._offers,
            results,
            images.loaded,
            images.refused,
        )
        size = sum(
            len(line.said) + len(line.extras) + sum(len(file.text) for file in line.files)
            for line in (*transcript.talk, *transcript.question)
        )
        return work() if size <= _SHORT else await asyncio.to_thread(work)

    async def _ask(self, asked: prompt.Prompt) -> tuple[prompt.Prompt, Answer]:
        """Gives the prompt that was answered, which lacks the images that the server refused."""
        while True:
            try:
                completion = await self._complete(asked)
                break
            except ServiceError as error:
                if not self._images.leave_out(asked.images, error):
                    raise
            await gate.check(self._core, self._call)
            asked = await self._build(asked.brief, asked.results)
        self._images.confirm(asked.images)
        self._note_gaps(asked)
        answer = await read(completion.text, asked, self._own_names())
        cut_short = completion.truncated and answer.text and not answer.text.endswith("```")
        return asked, replace(
            answer,
            text=_with_sources(answer.text + ("…" if cut_short else ""), completion.citations),
            used=tuple(id_ for id_ in answer.used if id_ in asked.memories),
        )

    async def _complete(self, asked: prompt.Prompt) -> Completion:
        call, settings, route = self._call, self._settings, self._route
        native = settings.search == "native" and not call.quick
        if native and not supports_native_search(route.endpoint):
            native = False
            call.notes.append(Declined(Reason.NO_NATIVE_SEARCH))
        bill = Bill("reply", call.guild_id, call.author.id, settings, route.on_owner)
        return await self._core.meter.complete(
            replace(bill, purpose="spontaneous", user_id=None) if call.spontaneous else bill,
            route.endpoint,
            Request.of(
                asked.system,
                asked.user,
                images=[image.url for image in asked.images],
                max_tokens=min(settings.maxtokens, route.context - asked.tokens),
                native_search=native,
            ),
            authors={call.author.id, *(message.author.id for message in asked.shown.values())},
        )

    def _note_gaps(self, asked: prompt.Prompt) -> None:
        for reason in dict.fromkeys(reason for reason, _ in asked.gaps):
            names = dict.fromkeys(name for each, name in asked.gaps if each is reason and name)
            self._call.notes.append(Declined(reason, files=tuple(names)))

    def _with_refused_images(self, text: str) -> str:
        """Told when it happens, and after that only to somebody who asks about that image."""
        transcript, images = self._transcript, self._images
        about = (f for line in (*transcript.question, *transcript.subjects) for f in line.files)
        files = [*images.left_out, *(f for f in about if f.attachment.id in images.refused)]
        if not text or not files:
            return text
        names = tuple(dict.fromkeys(file.name for file in files))
        return f"{text}\n-# {explain(Declined(Reason.IMAGE_REFUSED, files=names))}"

    async def _with_search(self, brief: prompt.Brief, first: Answer, query: str) -> Answer:
        """Whatever goes wrong, the first answer stands, and only `ai why` hears of it."""
        notes = self._call.notes
        service = await self._core.settings.search_service(self._call.guild_id)
        try:
            results = await self._core.web.search(service, query) if service else []
        except Refusal as error:
            notes.append(SearchFailed(error))
            return first
        if not results:
            notes.append(Declined(Reason.NO_RESULTS))
            return first
        # Having read the web, the model may word its answer, but no longer act.
        brief = replace(brief, directives=brief.directives & {"used"})
        asked = await self._build(brief, results)
        if not asked.results:
            notes.append(Declined(Reason.NO_ROOM_FOR_RESULTS))
            return first
        try:
            asked, second = await self._ask(asked)
        except Refusal as error:
            if not first.text:
                raise
            notes.append(error)
            return first
        if not second.text:
            notes.append(Declined(Reason.EMPTY_AFTER_SEARCH))
            return first
        cited = any(result.url in second.text for result in asked.results)
        text = second.text if cited else _with_sources(second.text, asked.results)
        return replace(first, text=text, used=second.used)

    def _link(self, asked: prompt.Prompt, label: int | None) -> discord.Message | None:
        chosen = asked.shown.get(label) if label else None
        # A thread's starter lies in another channel, where a reply cannot point.
        here = chosen and chosen.channel.id == self._call.channel.id
        if chosen and here and (self._settings.selfreply or chosen.author != self._core.bot.user):
            return chosen
        return self._transcript.question[-1].message

    def _reactions(
        self, asked: prompt.Prompt, answer: Answer, *, allowed: bool
    ) -> list[tuple[str, discord.Message]]:
        if answer.reactions and not allowed:
            self._call.notes.append(Declined(Reason.REACTION_NOT_HERE))
            return []
        question = self._transcript.question[-1].label
        wanted = [
            (each.emoji, asked.shown.get(question if each.target is None else each.target))
            for each in answer.reactions
        ]
        if not all(message for _, message in wanted):
            self._call.notes.append(Declined(Reason.REACTION_NO_TARGET))
        return [(emoji, message) for emoji, message in wanted if message]


def _with_sources(text: str, sources: Iterable[Citation | Result]) -> str:
    uncited = {each.url: each.title for each in sources if each.url not in text}
    links = [_link_to(url, title) for url, title in list(uncited.items())[:_MAX_SOURCES]]
    return f"{text}\n-# {' · '.join(links)}" if text and links else text


def _link_to(url: str, title: str) -> str:
    label = "".join(each for each in title[:50] if each not in "[]`*_~|<>\\").strip()
    # Discord does not draw a link whose label looks like an address.
    return f"[{label}](<{url}>)" if label and "://" not in label else f"<{url}>"
