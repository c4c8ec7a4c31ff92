"""Pieces that the memory screens share."""

from __future__ import annotations

from ...i18n import _
from ...memory.records import Text
from ...memory.workspace import Workspace
from ...wording.markup import excerpt
from ..asker import Asker
from ..paging import Row
from ..screen import Screen, show


def row(id_: int, text: Text, mark: str = "", *, numbered: bool = True) -> Row:
    """Drafts show no number: theirs would tell how many drafts other people have."""
    title = f"**{excerpt(text.title, 50)}** " if text.title else ""
    number = f"#{id_} " if numbered else ""
    line = f"{f'`#{id_}`' if numbered else '•'} {mark}{title}{excerpt(text.body, 110)}"
    return Row(str(id_), line, number + (text.title or text.body))


def add_way_back(screen: Screen, row: int = 2) -> None:
    screen.button(_("Overview"), _back_to_panel, "memory", row=row)


async def _back_to_panel(asker: Asker) -> None:
    from .panel import panel  # the panel leads to every screen, and every screen back to it

    await show(asker, panel)


async def similar_hint(space: Workspace, text: Text, itself: int | None = None) -> str:
    ids = [id_ for id_ in (await space.index()).similar(text.body) if id_ != itself]
    numbers = ", ".join(f"#{id_}" for id_ in ids)
    return _("Similar memories exist: {ids}.", ids=numbers) if ids else ""
