"""Which memories the bot's answers rest on, so that an answer is not read once one has changed.

An answer is compared with the workspace whenever it is read. Deleting, purging, editing and erasing
therefore need no write here, and restoring a memory brings its answers back.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from discord.utils import time_snowflake, utcnow
from pydantic import TypeAdapter, with_config

from ..base.errors import Refusal
from ..memory.erasure import without_id
from ..memory.library import Library
from ..memory.records import Memory
from ..memory.workspace import Changed, Workspace
from ..storage import KNOWN_FIELDS, MAIN, Document
from .deferred import Deferred

# Pairs of an answer and a memory, in one server. Older answers are then recorded as one.
MAX_PAIRS = 4000
_MAX_MEMORIES = 1000
_MAX_CHANGES = 5000
_NO_EDITION = 0
_ERASED_NAME = without_id("1", 1)


@dataclass(frozen=True)
class Grounds:
    """The edition of each memory, by id, as it was when an answer was written."""

    workspace: str = ""
    editions: Mapping[int, int] = field(default_factory=dict)

    def joined(self, later: Grounds) -> Grounds:
        editions = {**later.editions, **self.editions}
        if self.workspace not in ("", later.workspace) or len(editions) > _MAX_MEMORIES:
            return _UNKNOWN
        return Grounds(later.workspace, editions)


_UNKNOWN = Grounds("unknown", {0: _NO_EDITION})


@with_config(KNOWN_FIELDS)
@dataclass
class _Book:
    answers: dict[int, Grounds] = field(default_factory=dict)  # by message id
    older_until: int = 0  # every answer up to this message id may rest on `older`
    older: Grounds = Grounds()


_BOOK = TypeAdapter(_Book)


def _edition(memory: Memory) -> int:
    """Grows with each edit, and with each erasure, which rewrites a text in place."""
    texts = [revision.text for revision in memory.history if revision.text]
    return sum(1 + (text.title + text.body).count(_ERASED_NAME) for text in texts)


class Answers:
    """A book for each server, and one for all DMs, whose guild id is None."""

    def __init__(self, library: Library) -> None:
        self.changes = 0  # counts changes of text, so that a turn can tell those made meanwhile
        self._library = library
        self._books: dict[int | None, Deferred[_Book]] = {}
        self._spaces: WeakValueDictionary[str, Workspace] = WeakValueDictionary()
        self._changed: dict[tuple[str, int], int] = {}
        library.observers.append(self._on_change)

    async def prepare(self, guild_id: int | None, reader: int) -> None:
        """Load what `is_outdated` needs, for a server or for this person's DM."""
        if guild_id not in self._books:
            document = Document(f"{MAIN}-answers-{guild_id or 'dms'}", _BOOK)
            lost = _Book({}, time_snowflake(utcnow()), _UNKNOWN)
            self._books.setdefault(guild_id, await Deferred.load(document, _Book(), lost))
        owner_id, personal = guild_id or reader, guild_id is None
        if self._books[guild_id].value.answers and self._library.exists(
            owner_id, personal=personal
        ):
            try:
                space = await self._library.open(owner_id, personal=personal)
            except Refusal:  # what rests on an unreadable workspace counts as outdated
                return
            self._spaces[space.name] = space

    def grounds_of(self, guild_id: int | None, message_id: int) -> Grounds | None:
        if guild_id not in self._books:
            return None
        book = self._books[guild_id].value
        return book.answers.get(message_id, book.older if message_id <= book.older_until else None)

    def is_outdated(self, guild_id: int | None, message_id: int) -> bool:
        grounds = self.grounds_of(guild_id, message_id)
        if grounds is None:
            return False
        space = self._spaces.get(grounds.workspace)
        return space is None or any(
            id_ not in space.contents.active or _edition(space.contents.active[id_]) != edition
            for id_, edition in grounds.editions.items()
        )

    def changed_since(self, space: Workspace, ids: Iterable[int], changes: int) -> set[int]:
        return {id_ for id_ in ids if self._changed.get((space.name, id_), 0) > changes}

    def add(
        self, space: Workspace, message_id: int, memories: Collection[int], *, since: int
    ) -> None:
        """`since` is what `changes` was before the model was shown anything."""
        moved = self.changed_since(space, memories, since)
        editions = {
            id_: _NO_EDITION
            if id_ in moved or id_ not in space.contents.active
            else _edition(space.contents.active[id_])
            for id_ in memories
        }
        stored = self._books[space.guild_id]
        book, self._spaces[space.name] = stored.value, space
        book.answers[message_id] = Grounds().joined(Grounds(space.name, editions))
        pairs = sum(len(each.editions) for each in book.answers.values())
        while pairs > MAX_PAIRS:
            book.older_until = min(book.answers)
            oldest = book.answers.pop(book.older_until)
            book.older = book.older.joined(oldest)
            pairs -= len(oldest.editions)
        stored.changed()

    async def close(self) -> None:
        for book in list(self._books.values()):
            await book.close()

    def _on_change(self, space: Workspace, changed: Changed) -> None:
        for before, after in changed.memories:
            if before and (after is None or after.deleted or after.text != before.text):
                self.changes += 1
                self._changed.pop((space.name, before.id), None)
                self._changed[space.name, before.id] = self.changes
                if len(self._changed) > _MAX_CHANGES:
                    del self._changed[next(iter(self._changed))]
                if book := self._books.get(space.guild_id):
                    book.save_soon()  # or a crash could bring the latest answers back
