"""Every workspace: opened on first use, and let go when idle."""

from __future__ import annotations

import asyncio
import secrets
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from weakref import WeakValueDictionary

from ..directory import Directory
from ..storage import Cached
from .recall import Vectors
from .workspace import Changed, Observer, Workspace

IDLE_SECONDS = 900
MAX_IDLE = 200


class Library:
    def __init__(
        self, directory: Cached[Directory], derived: Path, clock: Callable[[], float]
    ) -> None:
        self.observers: list[Observer] = []
        self._directory = directory
        self._derived = derived
        self._clock = clock
        # Whoever still holds a workspace keeps it here, so there are never two copies of one.
        self._open: WeakValueDictionary[str, Workspace] = WeakValueDictionary()
        self._recent: dict[str, tuple[Workspace, float]] = {}
        self._sweep: asyncio.TimerHandle | None = None

    def exists(self, owner_id: int, *, personal: bool) -> bool:
        listed = self._directory.value
        return owner_id in (listed.personal if personal else listed.shared)

    def servers(self) -> frozenset[int]:
        return self._directory.value.shared

    async def open(self, owner_id: int, *, personal: bool, briefly: bool = False) -> Workspace:
        """A server's workspace, or with `personal` a user's. It is made if need be.

        `briefly` is for a sweep over all of them, which should not leave them all loaded.
        """
        if not self.exists(owner_id, personal=personal):
            await self._directory.update(lambda old: _listing(old, owner_id, personal))
        space = self._instance(owner_id, personal)
        await space.load()
        if not briefly:
            self._touch(space)
        return space

    async def open_named(self, name: str) -> Workspace | None:
        if name.startswith("g"):
            return await self.open(int(name[1:]), personal=False)
        for user_id, opaque in self._directory.value.personal.items():
            if name == opaque:
                return await self.open(user_id, personal=True)
        return None

    async def erase_personal(self, user_id: int) -> None:
        if not self.exists(user_id, personal=True):
            return
        space = self._instance(user_id, personal=True)
        await space.erase()
        await self._directory.update(
            lambda old: replace(
                old,
                personal={id_: name for id_, name in old.personal.items() if id_ != user_id},
                busy=old.busy - {space.name},
            )
        )
        self._recent.pop(space.name, None)

    def close(self) -> None:
        if self._sweep:
            self._sweep.cancel()
        self._recent.clear()
        self.observers.clear()

    def _instance(self, owner_id: int, personal: bool) -> Workspace:
        name = self._directory.value.personal[owner_id] if personal else f"g{owner_id}"
        space = self._open.get(name)
        if space is None:
            space = self._open[name] = Workspace(
                name,
                owner_id,
                personal=personal,
                vectors=Vectors(self._derived / f"{name}.vectors"),
                clock=self._clock,
                observer=self._announce,
            )
        return space

    def _announce(self, space: Workspace, changed: Changed) -> None:
        for observer in self.observers:
            observer(space, changed)

    def _touch(self, space: Workspace) -> None:
        self._recent.pop(space.name, None)
        self._recent[space.name] = (space, self._clock())
        if len(self._recent) > MAX_IDLE:
            del self._recent[next(iter(self._recent))]
        if self._sweep is None:
            self._sweep = asyncio.get_running_loop().call_later(IDLE_SECONDS, self._let_go)

    def _let_go(self) -> None:
        oldest = self._clock() - IDLE_SECONDS
        self._recent = {name: held for name, held in self._recent.items() if held[1] > oldest}
        loop = asyncio.get_running_loop()
        self._sweep = loop.call_later(IDLE_SECONDS, self._let_go) if self._recent else None


def _listing(directory: Directory, owner_id: int, personal: bool) -> Directory:
    if personal:
        name = f"p{secrets.token_hex(8)}"
        return replace(directory, personal={owner_id: name, **directory.personal})
    return replace(directory, shared=directory.shared | {owner_id})
