"""One workspace in memory: what can be read from it, and the one way in which it changes."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Concatenate, Generic, ParamSpec, TypeVar

from ..storage import reporting_failure, uninterrupted
from .duplicates import Duplicates
from .recall import Found, Index, Vectors
from .records import Draft, Member, Memory, Proposal, Text
from .refusals import Archived, IsDeleted, Unknown
from .store import Batch, Head, Store

SERVER_CAPACITY = 50_000
PERSONAL_CAPACITY = 1_000
# Work on this many memories, then let the event loop run.
SLICE = 100
_SLICE_CHARACTERS = 4_000

T = TypeVar("T")
P = ParamSpec("P")


@dataclass(frozen=True)
class Change(Generic[T]):
    """What a step does, and what its caller gets back."""

    result: T
    batch: Batch = field(default_factory=Batch)
    head: Head | None = None


@dataclass(frozen=True)
class Changed:
    """Records before and after a step. None is a record that did not, or does not, exist."""

    memories: Sequence[tuple[Memory | None, Memory | None]] = ()
    proposals: Sequence[tuple[Proposal | None, Proposal | None]] = ()


Observer = Callable[["Workspace", Changed], None]


class Workspace:
    def __init__(
        self,
        name: str,
        owner_id: int,
        *,
        personal: bool,
        vectors: Vectors,
        clock: Callable[[], float],
        readable: Callable[[str], str],
        observer: Observer,
    ) -> None:
        self.name = name
        self.owner_id = owner_id  # a server's id, or a user's
        self.personal = personal
        self.guild_id = None if personal else owner_id
        self.capacity = PERSONAL_CAPACITY if personal else SERVER_CAPACITY
        self.vectors = vectors
        self.readable = readable  # mentions as names, which is how people ask for them
        self.store = Store(name)
        self.active: dict[int, Memory] = {}
        self.pinned: set[int] = set()
        self._clock = clock
        self._observer = observer
        self._lock = asyncio.Lock()
        self._loaded = False
        self._erased = False
        self._duplicates = Duplicates()
        self._index: Index | None = None
        self._unindexed: set[int] = set()

    # Reading

    @property
    def archived(self) -> bool:
        return self.store.head.archived

    def now(self) -> int:
        return int(self._clock())

    def memory(self, id_: int) -> Memory:
        if id_ not in self.store.memories:
            raise Unknown("memory", id_)
        return self.store.memories[id_]

    def active_memory(self, id_: int) -> Memory:
        if self.memory(id_).deleted:
            raise IsDeleted(id_)
        return self.memory(id_)

    def deleted(self) -> list[Memory]:
        return [memory for memory in self.store.memories.values() if memory.deleted]

    def holder_of(self, text: Text, itself: int | None = None) -> int | None:
        """The active memory, other than `itself`, that this text would duplicate."""
        return self._duplicates.holder_of(text, itself)

    def proposal(self, id_: int) -> Proposal:
        if id_ not in self.store.proposals:
            raise Unknown("proposal", id_)
        return self.store.proposals[id_]

    def pending(self) -> list[Proposal]:
        return [each for each in self.store.proposals.values() if each.state == "pending"]

    def proposals_of(self, author: int) -> list[Proposal]:
        return [each for each in self.store.proposals.values() if each.author == author]

    def in_conflict(self, proposal: Proposal) -> bool:
        """Whether a pending edit's target has changed or gone since it was proposed."""
        if proposal.base is None or proposal.state != "pending":
            return False
        target = self.active.get(proposal.base.memory)
        return target is None or target.version != proposal.base.version

    def draft(self, id_: int, author: int) -> Draft:
        """Somebody else's draft is refused just as one that does not exist."""
        draft = self.store.drafts.get(id_)
        if draft is None or draft.author != author:
            raise Unknown("draft", id_)
        return draft

    def drafts_of(self, author: int) -> list[Draft]:
        return [draft for draft in self.store.drafts.values() if draft.author == author]

    def member(self, user_id: int) -> Member:
        return self.store.head.members.get(user_id, Member())

    async def index(self) -> Index:
        """The search index, brought up to date. It is built on first use, a slice at a time."""
        if self._index is None:
            self._index = Index()
            self._unindexed = set(self.active)
        while self._unindexed:
            self._index.put(self._next_to_index())
            if self._unindexed:
                await asyncio.sleep(0)
        return self._index

    def _next_to_index(self) -> Iterator[Memory]:
        room = _SLICE_CHARACTERS
        for _ in range(SLICE):
            if room <= 0 or not self._unindexed:
                return
            memory = self.active[self._unindexed.pop()]
            room -= len(memory.text.body)
            yield self.as_read(memory)

    def as_read(self, memory: Memory) -> Memory:
        """A stand-in for search and for the model. It is never stored."""
        text = memory.text
        named = Text(self.readable(text.body), self.readable(text.title))
        if named == text:
            return memory
        return Memory(memory.id, (replace(memory.history[0], text=named),), memory.pinned)

    async def search(self, words: str, limit: int) -> list[int]:
        return (await self.find(words, limit)).ids

    async def find(self, words: str, limit: int) -> Found:
        """By terms. Failing that by letters, for an emoji or a part of a word."""
        if (found := (await self.index()).find(self.readable(words), limit)).total:
            return found
        letters, memories = words.strip().casefold(), list(self.active.values())

        def containing() -> list[int]:
            texts = ((each.id, f"{each.text.title} {each.text.body}") for each in memories)
            return [id_ for id_, text in texts if letters in text.casefold()]

        ids = await asyncio.to_thread(containing) if letters else []
        ids = [id_ for id_ in ids if id_ in self.active]
        return Found(ids[:limit], len(ids), len(ids))

    # Changing

    async def load(self) -> None:
        if not self._loaded:
            await self._load()

    @uninterrupted
    async def _load(self) -> None:
        async with self._lock:
            if self._loaded:
                return
            self.store = Store(self.name)
            await self.store.load()
            for memories in _slices(iter(self.store.memories.values())):
                for memory in memories:
                    self._track(None, memory)
                await asyncio.sleep(0)
            self._loaded = True

    @uninterrupted
    async def change(self, decide: Callable[[], Change[T]], *, erasure: bool, slow: bool) -> T:
        """Decide and save under one lock, so that no step acts on a state that has moved on."""
        async with self._lock:
            if self._erased or (self.archived and not erasure):
                raise Archived
            change = await asyncio.to_thread(decide) if slow else decide()
            batch, store = change.batch, self.store
            replaced = {id_: store.memories[id_] for id_ in batch.memories if id_ in store.memories}
            proposals = [(store.proposals.get(id_), new) for id_, new in batch.proposals.items()]
            if erasure:  # first, since a repeat after a crash would no longer know which to drop
                await self._forget_vectors(replaced, batch)
            await store.commit(batch, change.head or store.head)
            memories = ((replaced.get(id_), new) for id_, new in batch.memories.items())
            for number, pairs in enumerate(_slices(memories)):
                if number:
                    await asyncio.sleep(0)
                for before, after in pairs:
                    self._track(before, after)
                self._observer(self, Changed(memories=pairs))
            if proposals:
                self._observer(self, Changed(proposals=proposals))
            if erasure:
                await store.settle()  # erased text must be off the disk before we say so
                await self._forget_vectors(replaced, batch)  # any that were made meanwhile
            return change.result

    @uninterrupted
    async def erase(self) -> None:
        async with self._lock:
            self._erased = self._loaded = True
            for memory in list(self.active.values()):
                self._track(memory, None)
            self.store = Store(self.name)
            await Store(self.name).erase()
            with reporting_failure(self.name):
                await self.vectors.erase()

    async def _forget_vectors(self, replaced: dict[int, Memory], batch: Batch) -> None:
        texts = {id_: new.text for id_ in replaced if (new := batch.memories[id_])}
        if ids := [id_ for id_, old in replaced.items() if old.text != texts.get(id_)]:
            with reporting_failure(self.name):
                await self.vectors.forget(ids)

    def _track(self, before: Memory | None, after: Memory | None) -> None:
        if before and not before.deleted:
            self._duplicates.remove(before.id, before.text)
            self.pinned.discard(before.id)
            if after is None or after.deleted:
                del self.active[before.id]
                self._unindexed.discard(before.id)
                if self._index is not None:
                    self._index.remove(before.id)
        if after and not after.deleted:
            self._duplicates.add(after.id, after.text)
            self.active[after.id] = after
            if after.pinned:
                self.pinned.add(after.id)
            if self._index is not None:
                self._unindexed.add(after.id)


def _slices(items: Iterator[T]) -> Iterator[list[T]]:
    return iter(lambda: list(islice(items, SLICE)), [])


class step:
    """Turns a rule, which only looks at a workspace, into a call that changes it.

    `erasure` steps also work on an archived workspace. `slow` ones decide in a thread.
    """

    def __init__(self, *, erasure: bool = False, slow: bool = False) -> None:
        self._erasure = erasure
        self._slow = slow

    def __call__(
        self, rule: Callable[Concatenate[Workspace, P], Change[T]]
    ) -> Callable[Concatenate[Workspace, P], Awaitable[T]]:
        async def run(space: Workspace, /, *args: P.args, **kwargs: P.kwargs) -> T:
            return await space.change(
                lambda: rule(space, *args, **kwargs), erasure=self._erasure, slow=self._slow
            )

        return run
