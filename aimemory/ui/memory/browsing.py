"""Lists of memories, search, and what recall would offer."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

from ...actions import browsing
from ...actions.browsing import Listing
from ...base.i18n import _
from ...memory.recall import Found, Offer
from ...wording.markup import code, one_line
from .. import paging
from ..asker import Asker, card
from ..paging import Pages, Row
from ..screen import Builder, Field, Form, Screen, Style, show
from . import writing
from .common import add_way_back, back_to, is_frozen, row
from .detail import detail
from .exposure import in_public, offer_private


async def active_list(asker: Asker, /, *, page: int = 0) -> Screen:
    public = await in_public(asker)
    listing = await browsing.browse(asker, public=public)
    embed = card(_("Memories"), _("There are no memories yet. Add the first one!"))
    screen = Screen(asker, "memory search", embed, private=not public)
    _list(screen, listing, page, active_list)
    screen.button(_("Search"), search_form().open, row=2, disabled=not listing.ids)
    add = partial(writing.add, then=back_to(active_list))
    frozen = is_frozen(asker, await asker.workspace())
    screen.button(_("Add"), add, "memory add", style=Style.primary, row=2, disabled=frozen)
    add_way_back(screen)
    offer_private(screen, active_list)
    return screen


async def deleted_list(asker: Asker, /, *, page: int = 0) -> Screen:
    embed = card(_("Deleted memories"), _("Nothing is deleted."))
    screen = Screen(asker, "memory restore", embed, private=True)
    _list(screen, await browsing.deleted(asker), page, deleted_list)
    add_way_back(screen)
    return screen


async def results(words: str, asker: Asker, /, *, page: int = 0) -> Screen:
    public = await in_public(asker, shared=True)
    searched = await asker.patiently(browsing.search(asker, words, public=public))
    embed = card(_("Search: {words}", words=one_line(words, 80)), _("No memory matches that."))
    if advice := _advice(searched.found):
        embed.add_field(name=_("Matches"), value=advice)
    screen = Screen(asker, "memory search", embed, private=not public, shared=True)
    _list(screen, searched.listing, page, partial(results, words), searched.found.total)
    screen.button(_("Search again"), search_form().open, row=2)
    add_way_back(screen)
    offer_private(screen, partial(results, words))
    return screen


def _advice(found: Found) -> str:
    lines = []
    if found.complete < found.total:
        text = _(
            "With every word: {complete:,}, listed first. With only some: {partial:,}.",
            complete=found.complete,
            partial=found.total - found.complete,
        )
        lines.append(text)
    if len(found.ids) < found.total:
        lines.append(_("The best {most} are listed.", most=len(found.ids)))
    if len(found.ids) < found.complete:
        lines.append(_("Add a word, and those that hold it too come first."))
    return " ".join(lines)


def search_form() -> Form:
    async def submit(asker: Asker, values: Mapping[str, str]) -> None:
        await show(asker, partial(results, values["words"]))

    return Form(_("Search memories"), "memory search", [Field("words", _("Words to find"))], submit)


async def recalled(question: str, asker: Asker, /, *, page: int = 0) -> Screen:
    recall = await asker.patiently(browsing.recall(asker, question))
    offers = recall.offers
    title = _("Memories offered for: {question}", question=one_line(question, 80))
    embed = card(title, _("A reply would be offered no memory."))
    if offers and offers[0].reason == "all":
        why = _("All memories fit, so a reply is offered every one.")
        embed.add_field(name=_("Why"), value=why, inline=False)
    if recall.archived:
        embed.add_field(name=_("Not in use"), value=_("This workspace is archived."))
    elif not recall.used_here:
        embed.add_field(
            name=_("Not in use"), value=_("Replies here use no memory (`[p]ai channel add read`).")
        )
    private = not await asker.memory_is_public()
    screen = Screen(asker, "memory recall", embed, private=private, shared=True)
    paging.fill(
        screen,
        offers,
        page=page,
        pages=partial(recalled, question),
        row=_offer_row,
        pick=partial(_open, partial(recalled, question, page=page)),
        size=8,
    )
    return screen


def _offer_row(offer: Offer) -> Row:
    match, plain = offer.match, row(offer.memory.id, offer.memory.text)
    if offer.reason == "all":
        return plain
    reasons = [_("pinned")] if offer.reason == "pinned" else []
    if match and match.words:
        reasons.append(_("shares {words}", words=code(", ".join(match.words[:5]))))
    if match and match.by_meaning:
        reasons.append(_("close in meaning"))
    if offer.excerpt:
        reasons.append(_("as an excerpt"))
    return Row(
        plain.value, f"{plain.line}\n↳ *{' · '.join(reasons) or _('relevant')}*", plain.label
    )


def _list(screen: Screen, listing: Listing, page: int, pages: Pages, total: int = 0) -> None:
    def memory_row(id_: int) -> Row:
        memory = listing.memories[id_]
        return row(id_, memory.text, "📌 " if memory.pinned else "")

    pick = partial(_open, partial(pages, page=page))
    paging.fill(screen, listing.ids, page=page, pages=pages, row=memory_row, pick=pick, total=total)


async def _open(back: Builder, asker: Asker, value: str) -> None:
    await asker.require("memory show")
    await show(asker, partial(detail, int(value), back=back))
