"""Finding memories: by list, by search, and as a reply would."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..base.tokens import memory_budget
from ..conversation.audiences import model_in
from ..conversation.channels import is_listed
from ..knowledge.names import named_in
from ..knowledge.passages import PassageOffer
from ..memory.recall import Found, Offer
from ..memory.records import Memory
from .actor import Actor
from .selection import Selection, selected

MAX_RESULTS = 200


@dataclass(frozen=True)
class Listing:
    """Memories in order. Only those on the page that is shown need to be looked up."""

    ids: Sequence[int]
    memories: Mapping[int, Memory]
    resembles: Mapping[int, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Results:
    """What a search found."""

    listing: Listing
    found: Found  # by its words
    named: Sequence[int] = ()  # the members that it names
    concerning: int = 0  # how many of the listed are about them, or mention them


@dataclass(frozen=True)
class Recalled:
    """What a reply in this channel would be offered."""

    offers: Sequence[Offer]
    passages: Sequence[PassageOffer]
    archived: bool
    used_here: bool


async def browse(actor: Actor, selection: Selection, *, public: bool = False) -> Listing:
    await actor.require("memory search")
    view = await actor.view(public=public)
    ids, resembles = await selected(view, selection, (await actor.workspace()).now())
    return Listing(ids, view.active, resembles)


async def look_up(actor: Actor, ids: Sequence[int], *, public: bool = False) -> list[Memory]:
    """Those of these that are still active."""
    await actor.require("memory search")
    return list(filter(None, map((await actor.view(public=public)).active.get, ids)))


async def deleted(actor: Actor) -> Listing:
    await actor.require("memory restore")
    memories = {each.id: each for each in (await actor.view()).deleted()}
    return Listing(sorted(memories, reverse=True), memories)


async def search(actor: Actor, words: str, *, public: bool = False) -> Results:
    await actor.require("memory search")
    view = await actor.view(public=public)
    found = await view.find(words, MAX_RESULTS)
    people = view.people()
    if not (named := named_in(words, actor.guild, people)):
        return Results(Listing(found.ids, view.active), found)
    about = set[int]().union(*map(view.about, named))
    theirs = set[int]().union(*map(view.concerning, named))
    newest = sorted(about, reverse=True) + sorted(theirs - about, reverse=True)
    complete, parts = found.ids[: found.complete], words.split()
    if any(named_in(" ".join(rest), actor.guild, people) for rest in (parts[1:], parts[:-1])):
        # It holds more than a name, so the other words decide what comes first.
        ids = [*filter(theirs.__contains__, found.ids), *complete, *newest, *found.ids]
    else:
        ids = [*newest, *complete]
    return Results(Listing(list(dict.fromkeys(ids)), view.active), found, named, len(theirs))


async def recall(actor: Actor, question: str) -> Recalled:
    await actor.require("memory recall")
    space, settings = await actor.workspace(), await actor.settings()
    offered = await actor.app.recaller.recall(
        space,
        model_in(actor.core, actor.channel, actor.user.id),
        question,
        (),
        memory_budget(settings.contextsize),
        by_meaning=not actor.core.people[actor.user.id].opted_out,
        explain=True,
    )
    used_here = is_listed(settings, "read", actor.channel)
    return Recalled(offered.memories, offered.passages, space.archived, used_here)
