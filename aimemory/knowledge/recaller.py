"""Picks the memories for a question, and keeps the optional vectors up to date."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from weakref import WeakKeyDictionary

from ..base import clock
from ..base.errors import Refusal
from ..core import Core
from ..memory.recall import BatchRefused, Match, Offer, all_fit, select
from ..memory.view import Viewer
from ..memory.workspace import Changed, Workspace
from ..net.failures import Cause, ServiceError
from ..settings.store import Route
from ..usage.ledger import Bill

# The longest that a reply waits for its question's vector.
MEANING_SECONDS = 1.5
# Of that, for stored vectors to load: a quiet server's every question is its first in a while.
_LOADING_SECONDS = 0.5
_RETRY_SECONDS = 60
_QUESTION_LENGTH = 1000
# What a server says to texts that are too many or too long for it.
_BATCH_CAUSES = (
    Cause.REJECTED,
    Cause.CONTEXT,
    Cause.TOO_LARGE,
    Cause.OVER_RATE,
    Cause.MODERATION,
    Cause.SERVER,
)


@dataclass
class _Upkeep:
    current_for: str | None = None  # the model that every vector is up to date with
    changes: int = 0
    running: asyncio.Task[None] | None = None
    failed_at: float = 0.0


class Recaller:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._upkeep: WeakKeyDictionary[Workspace, _Upkeep] = WeakKeyDictionary()
        core.library.observers.append(self._on_change)

    async def offers(
        self,
        space: Workspace,
        viewer: Viewer,
        question: str,
        talk: Sequence[str],
        budget: int,
        *,
        by_meaning: bool = True,
        explain: bool = False,
    ) -> list[Offer]:
        if space.archived:
            return []
        count = (await self._core.settings.of(space.guild_id)).recallcount
        question = space.readable(question)
        view = space.view(viewer)
        ranked: Sequence[Match] = ()
        if count and not all_fit(view.active, budget):
            meaning = await self._meaning(space, question) if by_meaning else ()
            wanted = count + min(len(view.pinned), count)
            ranked = await view.rank(question, talk, wanted, meaning, explain=explain)
        return select(
            view.active, view.pinned, ranked, budget=budget, count=count, question=question
        )

    def is_failing(self, space: Workspace) -> bool:
        upkeep = self._upkeep.get(space)
        return upkeep is not None and clock.now() - upkeep.failed_at < _RETRY_SECONDS

    def rebuild(self, space: Workspace) -> None:
        """The embedding model may have changed."""
        self._upkeep.setdefault(space, _Upkeep()).failed_at = 0.0
        self._catch_up(space)

    def _on_change(self, space: Workspace, changed: Changed) -> None:
        if changed.memories:
            self._outdate(space)

    def _outdate(self, space: Workspace) -> None:
        upkeep = self._upkeep.setdefault(space, _Upkeep())
        upkeep.changes += 1
        upkeep.current_for = None
        self._catch_up(space)

    async def _meaning(self, space: Workspace, question: str) -> Sequence[tuple[int, float]]:
        route = await self._core.settings.embedding_route(space.guild_id)
        if route is None or self.is_failing(space):
            return ()
        upkeep, model = self._upkeep.setdefault(space, _Upkeep()), _model_key(route)
        if upkeep.current_for != model:
            self._catch_up(space)
        patience = MEANING_SECONDS
        if upkeep.running and not space.vectors.ready(model):
            await asyncio.wait([upkeep.running], timeout=_LOADING_SECONDS)
            patience -= _LOADING_SECONDS
        if not space.vectors.ready(model) or not question.strip():
            return ()
        # Never cancelled: Ollama stops loading its model when the caller hangs up.
        search = self._core.tasks.spawn(self._nearest(space, route, question, upkeep))
        if not (await asyncio.wait([search], timeout=patience))[0]:
            upkeep.failed_at = clock.now()  # until that search ends
            return ()
        return search.result()

    async def _nearest(
        self, space: Workspace, route: Route, question: str, upkeep: _Upkeep
    ) -> Sequence[tuple[int, float]]:
        model = _model_key(route)
        try:
            (vector,) = await self._embed(space, route, [question[:_QUESTION_LENGTH]])
            nearest = await space.vectors.nearest(model, vector)
        except _Superseded:
            return ()
        except (Refusal, BatchRefused, OSError):
            upkeep.failed_at = clock.now()
            return ()
        upkeep.failed_at = 0.0
        if not space.vectors.ready(model):  # a new dimension under the old name erased them
            self._outdate(space)
        return nearest

    def _catch_up(self, space: Workspace) -> None:
        upkeep = self._upkeep[space]
        if not upkeep.running and not self.is_failing(space):
            upkeep.running = self._core.tasks.spawn(self._sync(space, upkeep))

    async def _sync(self, space: Workspace, upkeep: _Upkeep) -> None:
        settings = self._core.settings
        try:
            while not space.archived and (route := await settings.embedding_route(space.guild_id)):
                model, changes = _model_key(route), upkeep.changes
                if upkeep.current_for == model:
                    return
                try:
                    await space.vectors.sync(
                        model, space.contents.active, partial(self._embed, space, route)
                    )
                except _Superseded:
                    continue
                if changes == upkeep.changes:
                    upkeep.current_for = model
        except (Refusal, BatchRefused, OSError):
            upkeep.failed_at = clock.now()
        finally:
            upkeep.running = None

    async def _embed(self, space: Workspace, route: Route, texts: list[str]) -> list[list[float]]:
        core, guild_id = self._core, space.guild_id
        if await core.settings.embedding_route(guild_id) != route:
            raise _Superseded
        bill = Bill("embedding", guild_id, None, await core.settings.of(guild_id), route.on_owner)
        try:
            return await core.meter.embed(bill, route.endpoint, texts)
        except ServiceError as error:
            if error.cause in _BATCH_CAUSES:
                raise BatchRefused from error
            raise


class _Superseded(Refusal):
    """The endpoint or the model changed in the middle of a rebuild."""


def _model_key(route: Route) -> str:
    return f"{route.endpoint.url} {route.endpoint.model}"
