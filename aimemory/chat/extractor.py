"""Runs extraction jobs to their end, whatever happens to the dialog or the bot."""

from __future__ import annotations

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from weakref import WeakValueDictionary

import discord

from .. import clock
from ..core import Core
from ..errors import Refusal
from ..memory import extraction, jobs
from ..memory.extraction import Candidate, Line, UnreadableAnswer
from ..memory.records import Job, JobResult
from ..memory.refusals import Full
from ..memory.workspace import Workspace
from ..reasons import Declined, Reason
from ..services.failures import ServiceError
from ..settings.store import Route
from ..tokens import estimate
from ..usage.ledger import Bill, CapReached
from . import gate, prompt, sources
from .call import Author, Call
from .history import Channel
from .transcript import plain_name

log = logging.getLogger("red.aimemory")

# Larger chunks make models miss facts, and their answers outgrow the cap.
_MAX_CHUNK_TOKENS = 4000
_MAX_KNOWN = 15
_CAP_POLL_SECONDS = 60


@dataclass(frozen=True)
class Progress:
    done: int
    total: int
    waiting_for: CapReached | None = None


Watcher = Callable[[Progress], Awaitable[None]]


async def _unwatched(progress: Progress) -> None:
    """Automatic and resumed jobs have no dialog."""


@dataclass(frozen=True)
class _Run:
    space: Workspace
    author: int
    task: asyncio.Task[JobResult | None]


class Extractor:
    def __init__(self, core: Core) -> None:
        self.observers: list[Callable[[Workspace, Job, JobResult], None]] = []
        self._core = core
        self._runs: dict[str, _Run] = {}
        self._locks: WeakValueDictionary[object, asyncio.Lock] = WeakValueDictionary()

    async def check(self, channel: Channel, author: Author) -> None:
        """Raises unless this member's conversation here may be extracted."""
        core, guild_id = self._core, channel.guild.id if channel.guild else None
        if core.people[author.id].opted_out:
            raise Declined(Reason.OPTED_OUT)
        settings = await core.settings.of(guild_id)
        if isinstance(channel, discord.Thread) and not settings.threads:
            raise Declined(Reason.THREAD)
        if not gate.is_listed(settings, "write", channel):
            raise Declined(Reason.NOT_WRITABLE)
        if await gate.is_ignored(core, channel):
            raise Declined(Reason.IGNORED)
        sources.check_readable(channel)
        await self._route(guild_id)

    async def start(
        self, channel: Channel, author: Author, until: int, watcher: Watcher, everything: bool
    ) -> asyncio.Task[JobResult | None]:
        """The task gives None, or is cancelled, if the job is called off."""
        await self.check(channel, author)
        space = await self._core.workspace(channel.guild, author)
        async with self._lock(space.name):
            self._launch_stored(space)  # one whose end could not be saved would block this one
        job = await self._accept(
            space, lambda: jobs.accept(space, author.id, channel.id, until, everything)
        )
        return self._launch(space, job, watcher)

    async def note_turn(self, call: Call, answer: discord.Message) -> None:
        core, author, channel = self._core, call.author, call.channel
        settings = await core.settings.of(call.guild_id)
        wanted = settings.autoextract if call.guild else core.people[author.id].autoextract
        if not wanted or call.quick or call.spontaneous or not call.messages:
            return
        await self.check(channel, author)
        space = await core.workspace(call.guild, author)
        if gate.place_of(channel) not in space.member(author.id).excluded:
            ids = [*(seen.message.id for seen in call.messages), answer.id]
            job = await self._accept(
                space, lambda: jobs.add_turn(space, author.id, channel.id, ids)
            )
            self._launch(space, job)

    async def resume(self) -> None:
        core = self._core
        names = core.directory.value.busy
        if names:
            await core.bot.wait_until_red_ready()
        for name in names:
            with contextlib.suppress(Refusal):  # an unreadable workspace must not stop the others
                if space := await core.library.open_named(name):
                    self._launch_stored(space)
                    await self._unlist_if_idle(space)

    async def cancel_for(self, author: int) -> None:
        core = self._core
        for run in list(self._runs.values()):
            if run.author == author:
                run.task.cancel()
        for name in core.directory.value.busy:
            with contextlib.suppress(Refusal):  # a job that is left checks the opt-out itself
                if space := await core.library.open_named(name):
                    await jobs.cancel_all(space, author)

    def cancel_in(self, space: Workspace) -> None:
        for run in list(self._runs.values()):
            if run.space is space:
                run.task.cancel()

    def _lock(self, *key: object) -> asyncio.Lock:
        return self._locks.setdefault(key, asyncio.Lock())

    async def _accept(self, space: Workspace, save: Callable[[], Awaitable[Job]]) -> Job:
        async with self._lock(space.name):
            await self._core.directory.update(
                lambda old: replace(old, busy=old.busy | {space.name})
            )
            return await save()

    async def _unlist_if_idle(self, space: Workspace) -> None:
        async with self._lock(space.name):
            if not space.store.head.jobs:
                await self._core.directory.update(
                    lambda old: replace(old, busy=old.busy - {space.name})
                )

    def _launch_stored(self, space: Workspace) -> None:
        for job in space.store.head.jobs.values():
            if job.id not in self._runs:
                self._launch(space, job)

    def _launch(
        self, space: Workspace, job: Job, watcher: Watcher = _unwatched
    ) -> asyncio.Task[JobResult | None]:
        if waiting := self._runs.get(job.id):  # its batch has grown
            waiting.task.cancel()
        task = self._core.tasks.spawn(self._run(space, job, watcher))
        run = self._runs[job.id] = _Run(space, job.author, task)
        task.add_done_callback(lambda _: self._runs.get(job.id) is run and self._runs.pop(job.id))
        return task

    async def _run(self, space: Workspace, job: Job, watcher: Watcher) -> JobResult | None:
        await asyncio.sleep(max(job.due - clock.now(), 0))
        async with self._lock(space.name, job.author, job.channel):
            try:
                result = await self._attempt(space, job, watcher)
            except Refusal:  # called off, or not even the failure could be saved
                return None
        for observer in self.observers:
            observer(space, job, result)
        with contextlib.suppress(Refusal):
            await self._unlist_if_idle(space)
        return result

    async def _attempt(self, space: Workspace, job: Job, watcher: Watcher) -> JobResult:
        try:
            channel = await sources.channel_of(self._core, job)
            messages, limit_reached = await sources.fetch(channel, job)
            lines = await sources.lines_of(self._core, channel, job, messages)
            own = (each.author for each in messages if each.author.id == job.author)
            speaker = next((plain_name(author.display_name) for author in own), "")
            found = await self._read(space, job, lines, speaker, watcher)
            return await jobs.finish(space, job, found, limit_reached)
        except Exception as error:  # a job that stayed would block its conversation for good
            if not isinstance(error, Refusal | discord.HTTPException):
                log.exception("An extraction failed")
            return await jobs.fail(space, job, _failure_name(error))

    async def _read(
        self, space: Workspace, job: Job, lines: list[Line], speaker: str, watcher: Watcher
    ) -> list[Candidate]:
        route = await self._route(space.guild_id)
        budget = min(prompt.budget(route.context), _MAX_CHUNK_TOKENS)
        chunks = await asyncio.to_thread(extraction.chunks, lines, budget)
        found: list[Candidate] = []
        for done, chunk in enumerate(chunks):
            known = await _related(space, job, chunk, found)
            system, user = extraction.build_prompt(
                chunk, speaker=speaker, known=known, budget=budget
            )
            raw = await self._ask(space, job, system, user, Progress(done, len(chunks)), watcher)
            found += await asyncio.to_thread(
                extraction.read_candidates, raw, chunk, speaker=speaker
            )
        return found

    async def _ask(
        self,
        space: Workspace,
        job: Job,
        system: str,
        user: str,
        progress: Progress,
        watcher: Watcher,
    ) -> str:
        core = self._core
        await watcher(progress)
        while True:
            route, settings = (
                await self._route(space.guild_id),
                await core.settings.of(space.guild_id),
            )
            bill = Bill("extraction", space.guild_id, job.author, settings, route.on_owner)
            cap = min(settings.maxtokens, max(route.context - estimate(system + user), 16))
            try:
                completion = await core.meter.complete(
                    bill, route.endpoint, system=system, user=user, max_tokens=cap
                )
            except CapReached as reached:
                if progress.waiting_for is None:
                    progress = replace(progress, waiting_for=reached)
                    await watcher(progress)
                await asyncio.sleep(_CAP_POLL_SECONDS)  # a manager may raise the cap meanwhile
            else:
                return completion.text

    async def _route(self, guild_id: int | None) -> Route:
        route = await self._core.settings.route(guild_id)
        if route is None:
            dms_off = guild_id is None and not self._core.settings.owner.dms
            raise Declined(Reason.DMS_OFF if dms_off else Reason.NO_ENDPOINT)
        return route


async def _related(
    space: Workspace, job: Job, chunk: Sequence[Line], found: Sequence[Candidate]
) -> list[str]:
    """What is known already, so that the model can skip it."""
    said = " ".join(line.text for line in chunk if line.own)
    ids = (await space.index()).search(said, _MAX_KNOWN)
    texts = [draft.text for draft in space.drafts_of(job.author)] + [each.text for each in found]
    return [text.body for text in [*(space.active[id_].text for id_ in ids), *texts[-_MAX_KNOWN:]]]


def _failure_name(error: Exception) -> str:
    match error:
        case ServiceError():
            return error.cause.value
        case UnreadableAnswer():
            return "unreadable"
        case Full():
            return "full"
        case Declined(Reason.DMS_OFF):
            return "dms_off"
        case discord.NotFound():
            return "gone"
        case Declined(Reason.NO_HISTORY) | discord.HTTPException():
            return "no_access"
        case Declined():
            return "no_endpoint"
        case Refusal():
            return "not_saved"
    return "unexpected"
