"""Finding memories: by list, by search, and as a reply would."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..base.tokens import memory_budget
from ..conversation.audiences import model_in
from ..conversation.channels import is_listed
from ..memory.recall import Found, Offer
from ..memory.records import Memory
from .actor import Actor

MAX_RESULTS = 200


@dataclass(frozen=True)
class Listing:
    """Memories in order. Only those on the page that is shown need to be looked up."""

    ids: Sequence[int]
    memories: Mapping[int, Memory]


@dataclass(frozen=True)
class Results:
    """What a search found."""

    listing: Listing
    found: Found


@dataclass(frozen=True)
class Recalled:
    """What a reply in this channel would be offered."""

    offers: Sequence[Offer]
    archived: bool
    used_here: bool


async def browse(actor: Actor, *, public: bool = False) -> Listing:
    await actor.require("memory search")
    view = await actor.view(public=public)
    pinned = view.pinned
    ids = sorted(pinned, reverse=True) + sorted(set(view.active) - pinned, reverse=True)
    return Listing(ids, view.active)


async def deleted(actor: Actor) -> Listing:
    await actor.require("memory restore")
    memories = {each.id: each for each in (await actor.view()).deleted()}
    return Listing(sorted(memories, reverse=True), memories)


async def search(actor: Actor, words: str, *, public: bool = False) -> Results:
    await actor.require("memory search")
    view = await actor.view(public=public)
    found = await view.find(words, MAX_RESULTS)
    return Results(Listing(found.ids, view.active), found)


async def recall(actor: Actor, question: str) -> Recalled:
    await actor.require("memory recall")
    space, settings = await actor.workspace(), await actor.settings()
    offers = await actor.app.recaller.offers(
        space,
        model_in(actor.core, actor.channel, actor.user.id),
        question,
        (),
        memory_budget(settings.contextsize),
        by_meaning=not actor.core.people[actor.user.id].opted_out,
        explain=True,
    )
    return Recalled(offers, space.archived, is_listed(settings, "read", actor.channel))
