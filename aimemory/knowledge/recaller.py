"""Picks the memories for a question."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..core import Core
from ..memory.recall import Match, Offer, Vectors, all_fit, select
from ..memory.records import Memory
from ..memory.view import Viewer
from ..memory.workspace import Changed, Workspace
from .meaning import Meaning
from .rosters import Rosters

_MAX_NAMED = 10


@dataclass(frozen=True)
class _Embeddable:
    vectors: Vectors
    embeddable: Mapping[int, Memory]


class Recaller:
    """Chooses what a reply is offered: by words, by meaning, and by whom a memory is about."""

    def __init__(self, core: Core) -> None:
        self._core = core
        self._meaning = Meaning(core, self._embeddable)
        self.rosters = Rosters(core)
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
        """`viewer.user_id` is the speaker."""
        if space.archived:
            return []
        count = (await self._core.settings.of(space.guild_id)).recallcount
        view, asked = space.view(viewer), space.readable(question)
        ranked: Sequence[Match] = ()
        own: set[int] = set()
        named: list[set[int]] = []
        if not all_fit(view.active, budget):
            meaning = await self._meaning.nearest(space, asked) if count and by_meaning else ()
            own = view.about(viewer.user_id) if viewer.user_id else own
            # By id, since the index holds the names that people had when it was built.
            people = await self.rosters.named_in(space, question)
            named = list(filter(None, map(view.concerning, people)))[:_MAX_NAMED]
            groups = [each for each in (own, *named) if each]
            # Those that are offered for another reason leave their place to the next.
            wanted = count + min(len(view.pinned) + sum(map(len, groups)), count)
            if wanted or groups:
                ranked = await view.rank(
                    asked, talk, wanted, meaning, explain=explain, groups=groups
                )
        return select(
            view.active,
            view.pinned,
            ranked,
            budget=budget,
            count=count,
            question=asked,
            about_speaker=own,
            about_named=named,
        )

    def is_failing(self, space: Workspace) -> bool:
        return self._meaning.is_failing(space)

    def rebuild(self, space: Workspace) -> None:
        """The embedding model may have changed."""
        self._meaning.rebuild(space)

    def drop_withheld(self) -> None:
        """After an opt-out. A workspace that is not in use drops its vectors when it next is."""
        self._meaning.outdate_all()

    def _embeddable(self, space: Workspace) -> _Embeddable:
        """The embedder works for no channel, so it gets only what is for everyone."""
        viewer = Viewer(current_only=True, opted_out=self._core.people.opted_out())
        return _Embeddable(space.vectors, space.view(viewer).active)

    def _on_change(self, space: Workspace, changed: Changed) -> None:
        if changed.memories:
            self._meaning.outdate(space)
