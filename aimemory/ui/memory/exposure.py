"""Tells whether others will see a screen, and so whether it may show restricted memories."""

from __future__ import annotations

from ...base.i18n import _
from ..asker import Asker
from ..screen import Builder, Screen, show

_PRIVATELY = "aimemory:privately"


def seen_by_others(asker: Asker, *, shared: bool = False) -> bool:
    """For a screen that is not private. If this is False, make it private."""
    interaction = asker.interaction
    if asker.guild is None or interaction is None:
        return asker.guild is not None
    if _PRIVATELY in interaction.extras:
        return False
    if (clicked := interaction.message) is None:
        return shared
    return bool(clicked.embeds) and not clicked.flags.ephemeral


async def in_public(asker: Asker, *, shared: bool = False) -> bool:
    """For a screen with memories' texts, which only some channels show in the open."""
    return seen_by_others(asker, shared=shared) and await asker.memory_is_public()


async def reviews_in_public(asker: Asker) -> bool:
    """For a screen with proposals, which only the review channel shows in the open."""
    return seen_by_others(asker) and await asker.in_review_channel()


def offer_private(screen: Screen, build: Builder, row: int = 2) -> None:
    """On every public screen, or the button itself would tell that something is hidden."""

    async def open_privately(asker: Asker) -> None:
        if asker.interaction:
            asker.interaction.extras[_PRIVATELY] = True
        await show(asker, build)

    if not screen.private:
        screen.button(_("Show privately"), open_privately, row=row)
