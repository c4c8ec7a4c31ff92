"""A person asks for what is stored about them."""

from __future__ import annotations

from . import privacy
from .actor import Actor


async def collect(actor: Actor) -> bytes:
    await actor.require("ai mydata")
    return await privacy.collect(actor.app, actor.user.id)
