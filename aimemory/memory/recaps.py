"""The step that makes a summary of a conversation into somebody's draft."""

from __future__ import annotations

from .contents import Contents
from .jobs import MAX_DRAFTS
from .records import Draft, Place, Text
from .refusals import Full
from .store import Batch
from .workspace import Change, step


@step()
def add_draft(space: Contents, author: int, text: Text, source: Place) -> Change[Draft]:
    """A second click finds the draft that the first made."""
    mine = space.drafts_of(author)
    if same := next((draft for draft in mine if draft.text == text), None):
        return Change(same)
    if len(mine) >= MAX_DRAFTS:
        raise Full("drafts", MAX_DRAFTS)
    draft = Draft(space.store.last_id("drafts") + 1, author, space.now(), text, source)
    return Change(draft, Batch(drafts={draft.id: draft}))
