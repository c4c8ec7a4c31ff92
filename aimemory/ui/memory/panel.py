"""The `memory` panel: counts, the way to every list, and one's own switches."""

from __future__ import annotations

from functools import partial

from ...base.i18n import _
from ...conversation.channels import is_listed, place_of
from ...memory import jobs, workflow
from ..asker import Asker, card
from ..screen import Screen, Style, opens, show
from . import browsing, drafts, proposals, writing
from .common import back_to, is_frozen


async def panel(asker: Asker) -> Screen:
    space, user_id = await asker.workspace(), asker.user.id
    title = _("This server's memory") if asker.guild else _("Your personal memory")
    embed = card(title, await _introduction(asker, archived=space.archived))
    screen = Screen(asker, "memory", embed)
    lists = [
        (_("Active"), len(space.contents.active), browsing.active_list, "memory search", 0),
        (
            _("My drafts"),
            len(space.contents.drafts_of(user_id)),
            drafts.draft_list,
            "memory drafts",
            1,
        ),
    ]
    if asker.guild:
        lists.append(
            (
                _("My submissions"),
                len(space.contents.proposals_of(user_id)),
                proposals.mine,
                "memory mine",
                1,
            )
        )
        if await asker.may("memory review"):
            lists.append(
                (
                    _("Review queue"),
                    len(space.contents.pending()),
                    proposals.queue,
                    "memory review",
                    2,
                )
            )
    if await asker.may("memory restore"):
        count = len(space.contents.store.memories) - len(space.contents.active)
        lists.append((_("Deleted"), count, browsing.deleted_list, "memory restore", 2))
    for name, count, build, command, row in lists:
        embed.add_field(name=name, value=f"{count:,}")
        screen.button(_("Browse") if row == 0 else name, opens(build), command, row=row)
    screen.button(
        _("Search"),
        browsing.search_form().open,
        "memory search",
        row=0,
        disabled=not space.contents.active,
    )
    add, frozen = partial(writing.add, then=back_to(panel)), is_frozen(asker, space)
    screen.button(_("Add"), add, "memory add", style=Style.primary, row=0, disabled=frozen)
    screen.button(_("Extract"), drafts.extract, "memory extract", row=1, disabled=frozen)

    member, settings = space.member(user_id), await asker.settings()
    automatic = settings.autoextract if asker.guild else asker.core.people[user_id].autoextract
    embed.set_footer(
        text=_("Automatic extraction (autoextract): {state}", state=_on_off(automatic))
    )
    excluded = place_of(asker.channel) in member.excluded

    async def toggle_exclude(asker: Asker) -> None:
        await show(asker, panel, await exclude(asker, not excluded))

    async def toggle_notify(asker: Asker) -> None:
        await asker.patiently(jobs.set_notify(await asker.workspace(), user_id, not member.notify))
        await show(asker, panel)

    label = _("Exclude this conversation: {state}", state=_on_off(excluded))
    screen.button(label, toggle_exclude, "memory exclude", row=3)
    screen.button(_("Notify me by DM: {state}", state=_on_off(member.notify)), toggle_notify, row=3)
    return screen


async def _introduction(asker: Asker, *, archived: bool) -> str:
    if archived:
        return _(
            "Archived: it can be read and exported, but nothing changes and replies do not use it."
        )
    if asker.guild is None and not asker.core.settings.owner.dms:
        return _("DMs are off, so you can only read, export and delete what is stored here.")
    if asker.guild is None:
        return _("Facts that only you and I can see. I use them in this DM alone.")
    text = _("Facts that people here have confirmed. Every member can read them.")
    if is_listed(await asker.settings(), "read", asker.channel):
        return text + " " + _("I use them when I answer in this channel.")
    return text + " " + _("Replies here use no memory (`[p]ai channel add read`).")


def _on_off(value: bool) -> str:
    return _("on") if value else _("off")


async def exclude(asker: Asker, excluded: bool) -> str:
    space = await asker.workspace()
    await asker.patiently(
        jobs.set_excluded(space, asker.user.id, place_of(asker.channel), excluded)
    )
    if excluded:
        return _(
            "Your conversation here is excluded from automatic extraction. `[p]memory extract` "
            "still works."
        )
    return _("Your conversation here is no longer excluded. Earlier turns stay skipped.")


async def archive(asker: Asker, archived: bool) -> str:
    space = await asker.workspace()
    await asker.patiently(workflow.archive(space, archived))
    if not archived:
        return _("This workspace is in use again.")
    asker.app.extractor.cancel_in(space)
    return await _introduction(asker, archived=True)
