"""Adding and editing. A reviewer's text applies at once; anyone else's becomes a proposal."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import discord

from ...base.i18n import _
from ...base.mentions import with_names
from ...base.reasons import Declined, Reason
from ...conversation import consent
from ...memory import workflow
from ...memory.records import MAX_BODY, MAX_TITLE, Base, Memory, Text
from ...memory.refusals import Outdated
from ...memory.workflow import Entry
from ...wording.memories import posted_messages_stay
from ..asker import Asker, card
from ..diffs import FIELD_LENGTH, diff
from ..screen import Field, Form, Screen, Style, offer
from .common import Then, applies_at_once, similar_hint, titled, writable

BLANK = Text("")


async def confirm(asker: Asker, entry: Entry) -> str:
    """Save or submit, and say which it was."""
    space = await asker.workspace_to_add_to()
    if await applies_at_once(asker):
        memory = await asker.patiently(workflow.save(space, entry, asker.user.id))
        itself: int | None = memory.id
        done = (
            _("Updated memory #{id}.", id=memory.id) + " " + posted_messages_stay()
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


def entry_form(asker: Asker, entry: Entry, then: Then = Asker.say) -> Form:
    async def submit(asker: Asker, values: Mapping[str, str]) -> None:
        filled = replace(entry, text=Text.checked(values["body"], values["title"]))
        await _confirm_or_rebase(asker, filled, then)

    if entry.base is None:
        return Form(_("Add a memory"), "memory add", text_fields(asker, entry.text), submit)
    title = _("Edit memory #{id}", id=entry.base.memory)
    return Form(title, "memory edit", text_fields(asker, entry.text), submit)


async def _confirm_or_rebase(asker: Asker, entry: Entry, then: Then) -> None:
    try:
        done = await confirm(asker, entry)
    except Outdated as outdated:
        if not asker.can_be_private:  # their text still stands in the channel
            raise
        await asker.report(outdated)
        screen = latest_version(asker, entry, outdated.latest, then)
        await asker.say(embed=screen.embed, view=screen.listening())
    else:
        await then(asker, done)


def latest_version(asker: Asker, entry: Entry, latest: Memory, then: Then) -> Screen:
    """The latest version, and a way for the editor to carry their own text over to it."""
    title = titled(_("The latest version of #{id}", id=latest.id), latest.text)
    embed = card(title, latest.text.body)
    embed.add_field(
        name=_("What your text would change"),
        value=diff(latest.text, entry.text, FIELD_LENGTH),
        inline=False,
    )
    screen = Screen(asker, "memory edit", embed, private=True)
    mine = replace(entry, base=Base(latest.id, latest.version))
    theirs = replace(mine, text=latest.text)
    screen.button(
        _("Continue with my text"), entry_form(asker, mine, then).open, style=Style.primary
    )
    screen.button(_("Edit the latest text"), entry_form(asker, theirs, then).open)
    return screen


async def add(asker: Asker, body: str | None = None, *, then: Then = Asker.say) -> None:
    await writable(asker)
    if body is None:
        await entry_form(asker, Entry(BLANK), then).open(asker)
    else:
        await then(asker, await confirm(asker, Entry(Text.checked(body))))


async def edit(asker: Asker, id_: int, body: str | None = None, *, then: Then = Asker.say) -> None:
    memory = (await writable(asker)).contents.active_memory(id_)
    entry = Entry(memory.text, Base(id_, memory.version))
    if body is not None:
        text = Text.checked(body, memory.text.title)
        await _confirm_or_rebase(asker, replace(entry, text=text), then)
    elif asker.interaction:
        await entry_form(asker, entry, then).open(asker)
    else:
        # The button may be clicked much later, and must then show the text as it is by then.
        label = _("Edit memory #{id}", id=id_)
        await offer(asker, "memory edit", partial(edit, id_=id_), label=label)


async def remember(asker: Asker, message: discord.Message) -> None:
    forwarded = [snapshot.content for snapshot in message.message_snapshots]

    async def require_consent(asker: Asker) -> None:
        await asker.patiently(consent.prepare(asker.core, asker.channel, asker.user.id))
        if asker.core.people[message.author.id].opted_out or (
            forwarded and await asker.patiently(consent.withholds_forward(asker.core, message))
        ):
            raise Declined(Reason.AUTHOR_OPTED_OUT)

    async def submit(asker: Asker, values: Mapping[str, str]) -> None:
        await require_consent(asker)  # the form may have stood open for an hour
        await form.submit(asker, values)

    await require_consent(asker)
    said = with_names("\n".join([message.content, *forwarded]), asker.guild, message.mentions)
    await writable(asker)
    form = entry_form(asker, Entry(Text(said.strip())))
    await replace(form, submit=submit).open(asker)
