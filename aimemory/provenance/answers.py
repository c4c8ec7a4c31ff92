"""What the bot's answers rest on, so that an answer is not read once that has changed.

An answer is compared with the workspace whenever it is read. Deleting, purging, editing and erasing
therefore need no write here, nor do an expiry and an opt-out, and restoring a memory brings its
answers back.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary, WeakValueDictionary

from cachetools import LRUCache
from discord.utils import time_snowflake, utcnow
from pydantic import TypeAdapter, with_config

from ..base.errors import Refusal
from ..memory.erasure import without_id
from ..memory.library import Library
from ..memory.records import Audience, Memory
from ..memory.sources import SourceView
from ..memory.view import IN_EVERY_AUDIENCE
from ..memory.workspace import Changed, Workspace
from ..storage import KNOWN_FIELDS, MAIN, Document
from .write_behind import WriteBehind

# Pairs of an answer and what it rests on, in one server. Older answers are then recorded as one.
MAX_PAIRS = 4000
_LARGEST_BASIS = 1000
_MAX_CHANGES = 5000
_NO_EDITION = 0
_ERASED_NAME = without_id("1", 1)


@dataclass(frozen=True)
class Documents:
    """The sources that an answer may repeat, and the passages that the model said it used."""

    sources: tuple[int, ...] = ()
    passages: tuple[int, ...] = ()

    def joined(self, other: Documents) -> Documents:
        return Documents(
            tuple(sorted({*self.sources, *other.sources})),
            tuple(sorted({*self.passages, *other.passages})),
        )


@dataclass(frozen=True)
class AnswerBasis:
    """What an answer rests on: documents, and the edition of each memory when it was written."""

    workspace: str = ""
    editions: Mapping[int, int] = field(default_factory=dict)
    documents: Documents = Documents()

    @property
    def size(self) -> int:
        return len(self.editions) + len(self.documents.sources) + len(self.documents.passages)

    def joined(self, later: AnswerBasis) -> AnswerBasis:
        editions = {**later.editions, **self.editions}
        both = AnswerBasis(later.workspace, editions, self.documents.joined(later.documents))
        fits = self.workspace in ("", later.workspace) and both.size <= _LARGEST_BASIS
        return both if fits else _UNKNOWN


_UNKNOWN = AnswerBasis("unknown", {0: _NO_EDITION})


@with_config(KNOWN_FIELDS)
@dataclass
class _Book:
    answers: dict[int, AnswerBasis] = field(default_factory=dict)  # by message id
    older_until: int = 0  # every answer up to this message id may rest on `older`
    older: AnswerBasis = AnswerBasis()


_BOOK = TypeAdapter(_Book)


def _edition(memory: Memory) -> int:
    """Grows with each edit, and with each erasure, which rewrites a text in place."""
    texts = [revision.text for revision in memory.history if revision.text]
    return sum(1 + (text.title + text.body).count(_ERASED_NAME) for text in texts)


class AnswerLog:
    """Records the basis of each answer, and tells whether an answer is outdated.

    There is a book for each server, and one for all DMs, whose guild id is None.
    """

    def __init__(self, library: Library, opted_out: Callable[[], Collection[int]]) -> None:
        self.changes = 0  # counts changes of text, so that a turn can tell those made meanwhile
        self._library = library
        self._opted_out = opted_out
        self._books: dict[int | None, WriteBehind[_Book]] = {}
        self._spaces: WeakValueDictionary[str, Workspace] = WeakValueDictionary()
        self._sources: WeakKeyDictionary[Workspace, SourceView] = WeakKeyDictionary()
        self._changed: LRUCache[tuple[str, int], int] = LRUCache(_MAX_CHANGES)
        library.observers.append(self._on_change)

    async def prepare(self, guild_id: int | None, reader: int) -> None:
        """Load what `is_outdated` needs, for a server or for this person's DM."""
        if guild_id not in self._books:
            document = Document(f"{MAIN}-answers-{guild_id or 'dms'}", _BOOK)
            lost = _Book({}, time_snowflake(utcnow()), _UNKNOWN)
            self._books.setdefault(guild_id, await WriteBehind.load(document, _Book(), lost))
        owner_id, personal = guild_id or reader, guild_id is None
        if self._books[guild_id].value.answers and self._library.exists(
            owner_id, personal=personal
        ):
            try:
                space = await self._library.open(owner_id, personal=personal)
                self._spaces[space.name] = space
                if not personal and space not in self._sources:
                    self._sources[space] = await space.sources.view(IN_EVERY_AUDIENCE)
            except Refusal:  # what rests on something unreadable counts as outdated
                return

    def basis_of(self, guild_id: int | None, message_id: int) -> AnswerBasis | None:
        if guild_id not in self._books:
            return None
        book = self._books[guild_id].value
        return book.answers.get(message_id, book.older if message_id <= book.older_until else None)

    def is_outdated(
        self,
        guild_id: int | None,
        message_id: int,
        admitted: Callable[[Audience], bool] = IN_EVERY_AUDIENCE.admitted,
    ) -> bool:
        """`admitted` is for where it is read: an answer can be forwarded, and a channel moved."""
        basis = self.basis_of(guild_id, message_id)
        if basis is None:
            return False
        space = self._spaces.get(basis.workspace)
        if space is None or not self._still_hold(space, basis.documents, admitted):
            return True
        active, now = space.view(IN_EVERY_AUDIENCE).active, space.now()
        return any(
            (memory := active.get(id_)) is None
            or _edition(memory) != edition
            or memory.text.has_expired(now)
            or (bool(memory.text.audience) and not admitted(memory.text.audience))
            or memory.text.about in self._opted_out()
            for id_, edition in basis.editions.items()
        )

    def _still_hold(
        self, space: Workspace, documents: Documents, admitted: Callable[[Audience], bool]
    ) -> bool:
        if (view := self._sources.get(space)) is None or not documents.sources:
            return not documents.sources
        here = {each.id for each in view.sources() if not each.audience or admitted(each.audience)}
        return here.issuperset(documents.sources) and all(map(view.passage, documents.passages))

    def changed_since(self, space: Workspace, ids: Iterable[int], changes: int) -> set[int]:
        return {id_ for id_ in ids if self._changed.get((space.name, id_), 0) > changes}

    def add(
        self,
        space: Workspace,
        message_id: int,
        memories: Collection[int],
        documents: Documents,
        *,
        since: int,
    ) -> None:
        """`since` is what `changes` was before the model was shown anything."""
        moved = self.changed_since(space, memories, since)
        active = space.view(IN_EVERY_AUDIENCE).active
        editions = {
            id_: _NO_EDITION if id_ in moved or id_ not in active else _edition(active[id_])
            for id_ in memories
        }
        stored = self._books[space.guild_id]
        book, self._spaces[space.name] = stored.value, space
        book.answers[message_id] = AnswerBasis().joined(
            AnswerBasis(space.name, editions, documents)
        )
        pairs = sum(each.size for each in book.answers.values())
        while pairs > MAX_PAIRS:
            book.older_until = min(book.answers)
            oldest = book.answers.pop(book.older_until)
            book.older = book.older.joined(oldest)
            pairs -= oldest.size
        stored.changed()

    async def close(self) -> None:
        for book in list(self._books.values()):
            await book.close()

    def _on_change(self, space: Workspace, changed: Changed) -> None:
        for before, after in changed.memories:
            if before and (after is None or after.deleted or after.text != before.text):
                self.changes += 1
                self._changed[space.name, before.id] = self.changes
                if book := self._books.get(space.guild_id):
                    book.save_soon()  # or a crash could bring the latest answers back
