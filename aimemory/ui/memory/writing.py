"""Adding and editing. A reviewer's text applies at once; anyone else's becomes a proposal."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import discord

from ...i18n import _
from ...memory import workflow
from ...memory.records import MAX_BODY, MAX_TITLE, Base, Memory, Text
from ...memory.refusals import Outdated
from ...memory.workflow import Entry
from ...reasons import Declined, Reason
from ..asker import Asker, card
from ..screen import Field, Form, Screen, Style
from .common import similar_hint

BLANK = Text("")


async def confirm(asker: Asker, entry: Entry) -> str:
    """Save or submit, and say which it was."""
    space = await asker.open_workspace()
    if await asker.may("memory approve"):
        memory = await asker.patiently(workflow.save(space, entry, asker.user.id))
        itself: int | None = memory.id
        done = (
            _("Updated memory #{id}.", id=memory.id)
            if entry.base
            else _("Saved as memory #{id}.", id=memory.id)
        )
    else:
        proposal = await asker.patiently(workflow.submit(space, entry, asker.user.id))
        itself = entry.base.memory if entry.base else None
        done = _(
            "Submitted as proposal #{id}. Once a manager approves it, every member can read it. "
            "`[p]memory mine` shows its state.",
            id=proposal.id,
        )
    hint = await asker.patiently(similar_hint(space, entry.text, itself))
    return "\n".join(filter(None, [done, hint, *await unread_note(asker)]))


async def unread_note(asker: Asker) -> list[str]:
    if asker.guild is None or (await asker.settings()).read:
        return []
    note = _(
        "No reply will use it yet: a manager must first pick a channel with "
        "`[p]ai channel add read {channel}`.",
        channel=f"#{getattr(asker.channel, 'parent', asker.channel)}",
    )
    return [note]


def text_fields(asker: Asker, text: Text, *, public: bool = True) -> list[Field]:
    label = _("Memory (every member can read it)") if asker.guild and public else _("Memory")
    hint = _("One lasting fact or rule, such as: Reports use Seoul time")
    return [
        Field("title", _("Title (optional)"), text.title, MAX_TITLE, required=False),
        Field("body", label, text.body, MAX_BODY, placeholder=hint),
    ]


def entry_form(asker: Asker, entry: Entry) -> Form:
    async def submit(asker: Asker, values: Mapping[str, str]) -> None:
        filled = replace(entry, text=Text.checked(values["body"], values["title"]))
        try:
            await asker.say(await confirm(asker, filled))
        except Outdated as outdated:
            await asker.report(outdated)
            await offer_latest(asker, filled, outdated.latest)

    if entry.base is None:
        return Form(_("Add a memory"), "memory add", text_fields(asker, entry.text), submit)
    title = _("Edit memory #{id}", id=entry.base.memory)
    return Form(title, "memory edit", text_fields(asker, entry.text), submit)


async def offer_latest(asker: Asker, entry: Entry, latest: Memory) -> None:
    """Show the latest version, and let the editor carry their own text over to it."""
    title = _("The latest version of #{id}", id=latest.id)
    screen = Screen(asker, "memory edit", card(title, latest.text.body), private=True)
    rebased = replace(entry, base=Base(latest.id, latest.version))
    screen.button(_("Continue with my text"), entry_form(asker, rebased).open, style=Style.primary)
    screen.button(
        _("Edit the latest text"), entry_form(asker, replace(rebased, text=latest.text)).open
    )
    await asker.say(embed=screen.embed, view=screen.listening())


async def add(asker: Asker, body: str | None = None) -> None:
    if body is None:
        await entry_form(asker, Entry(BLANK)).open(asker)
    else:
        await asker.say(await confirm(asker, Entry(Text.checked(body))))


async def edit(asker: Asker, id_: int, body: str | None = None) -> None:
    memory = (await asker.open_workspace()).active_memory(id_)
    entry = Entry(memory.text, Base(id_, memory.version))
    if body is None:
        await entry_form(asker, entry).open(asker)
    else:
        await asker.say(
            await confirm(asker, replace(entry, text=Text.checked(body, memory.text.title)))
        )


async def remember(asker: Asker, message: discord.Message) -> None:
    if asker.core.people[message.author.id].opted_out:
        raise Declined(Reason.AUTHOR_OPTED_OUT)
    await entry_form(asker, Entry(Text(message.clean_content))).open(asker)
