"""One memory: its card, its history, and what a manager can do with it."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from functools import partial

import discord

from ...base.i18n import N_, _
from ...memory import workflow
from ...memory.records import Action, Memory, Revision
from ...memory.workspace import Workspace
from ...wording.markup import excerpt, person, when
from ...wording.memories import posted_messages_stay
from ..asker import Asker, card
from ..diffs import diff
from ..screen import Builder, Screen, Style, opens, show
from . import writing
from .common import add_way_back, back_to, is_frozen, or_newer, titled

_ACTIONS: dict[Action, str] = {
    "add": N_("Added by {who} {when}"),
    "import": N_("Imported by {who} {when}"),
    "edit": N_("Edited by {who} {when}"),
    "pin": N_("Pinned by {who} {when}"),
    "unpin": N_("Unpinned by {who} {when}"),
    "delete": N_("Deleted by {who} {when}"),
    "restore": N_("Restored by {who} {when}"),
}
_PAGE_LENGTH = 4000


async def _readable(asker: Asker, id_: int) -> tuple[Memory, bool]:
    """The memory, and whether it must be shown privately."""
    space = await asker.workspace()
    deleted = space.contents.memory(id_).deleted
    memory = (
        space.contents.memory(id_)
        if deleted and await asker.may("memory restore")
        else space.contents.active_memory(id_)
    )
    return memory, deleted or not await asker.memory_is_public()


async def detail(id_: int, asker: Asker, *, back: Builder | None = None) -> Screen:
    """`back` is the list that it was opened from."""
    memory, private = await _readable(asker, id_)
    space, again = await asker.workspace(), partial(detail, id_, back=back)
    screen = Screen(asker, "memory show", _card(asker, space, memory), private=private, shared=True)
    frozen = is_frozen(asker, space)
    if not memory.deleted and not frozen:
        edit = partial(writing.edit, id_=id_, then=back_to(again))
        screen.button(_("Edit"), edit, "memory edit", style=Style.primary)
    screen.button(_("History"), opens(partial(history, id_, 0, back=again)), "memory history")

    async def act(action: Callable[[Asker, int, int], Awaitable[str]], asker: Asker) -> None:
        done = await action(asker, id_, memory.version)
        if action is delete and not (_is_hidden(asker) and await asker.may("memory restore")):
            await show(asker, partial(_note, done))  # takes the deleted text off the card
        else:
            await show(asker, again, done)

    for label, command, action, offered in (
        (_("Pin"), "memory pin", pin, not (frozen or memory.deleted or memory.pinned)),
        (_("Unpin"), "memory unpin", unpin, memory.pinned and not (frozen or memory.deleted)),
        (_("Delete"), "memory delete", delete, not (space.archived or memory.deleted)),
        (_("Restore"), "memory restore", restore, memory.deleted and not frozen),
    ):
        if offered and await asker.may(command):
            screen.button(label, or_newer(partial(act, action), again), command)
    if await asker.may("memory purge"):
        question = opens(partial(purge_question, id_, back=again))
        screen.button(_("Purge"), question, "memory purge", style=Style.danger)
    if back:
        screen.button(_("Back"), opens(back), row=2)
    add_way_back(screen)
    return screen


def _card(asker: Asker, space: Workspace, memory: Memory) -> discord.Embed:
    mark = "🗑️ " if memory.deleted else "📌 " if memory.pinned else ""
    embed = card(titled(mark + _("Memory #{id}", id=memory.id), memory.text), memory.text.body)
    ends = dict.fromkeys((memory.history[0], memory.history[-1]))
    embed.add_field(
        name=_("History"), value="\n".join(_summary(each, asker) for each in ends), inline=False
    )
    use = space.contents.store.uses.get(memory.id)
    used = (
        _("Uses: {count}, last {when}", count=use.count, when=when(use.last))
        if use
        else _("Uses: 0")
    )
    return embed.add_field(name=_("In replies"), value=used, inline=False)


def _is_hidden(asker: Asker) -> bool:
    message = asker.interaction.message if asker.interaction else None
    return asker.guild is None or (message is not None and message.flags.ephemeral)


async def _note(text: str, asker: Asker) -> Screen:
    screen = Screen(asker, "memory", card(_("Memory"), text))
    add_way_back(screen)
    return screen


async def pin(asker: Asker, id_: int, version: int | None = None) -> str:
    await asker.patiently(
        workflow.pin(await asker.workspace_to_add_to(), id_, asker.user.id, True, version)
    )
    return _("Pinned memory #{id}. It now comes first when not all memories fit.", id=id_)


async def unpin(asker: Asker, id_: int, version: int | None = None) -> str:
    await asker.patiently(
        workflow.pin(await asker.workspace_to_add_to(), id_, asker.user.id, False, version)
    )
    return _("Unpinned memory #{id}.", id=id_)


async def delete(asker: Asker, id_: int, version: int | None = None) -> str:
    await asker.patiently(workflow.delete(await asker.workspace(), id_, asker.user.id, version))
    done = _("Deleted memory #{id}. `[p]memory restore {id}` brings it back.", id=id_)
    return f"{done} {posted_messages_stay()}"


async def restore(asker: Asker, id_: int, version: int | None = None) -> str:
    await asker.patiently(
        workflow.restore(await asker.workspace_to_add_to(), id_, asker.user.id, version)
    )
    return _("Restored memory #{id}.", id=id_)


async def purge_question(
    id_: int, asker: Asker, *, back: Builder | None = None, in_full: bool = False
) -> Screen:
    """`in_full` shows the whole text, and so is private."""

    async def purge(asker: Asker) -> None:
        await asker.defer()
        space = await asker.workspace()
        await workflow.purge(space, id_, memory.version)
        done = _("Purged memory #{id} and its history.", id=id_)
        await show(asker, partial(_note, f"{done} {posted_messages_stay()}"))

    memory = (await asker.workspace()).contents.memory(id_)
    warning = _("This erases the memory, its history and its proposals. It cannot be undone.")
    embed = card(_("Purge memory #{id}?", id=id_), warning)
    # A slash command's answer is private, and so is a card that was private already.
    hidden = _is_hidden(asker) or (asker.interaction is not None and not asker.interaction.message)
    readable = not memory.deleted or await asker.may("memory restore")
    if in_full and readable:
        embed = card(titled(_("Purge memory #{id}?", id=id_), memory.text), memory.text.body)
        embed.set_footer(text=warning)
    elif hidden and readable:
        embed.add_field(name=_("It says"), value=excerpt(memory.text.body, 200))
    screen = Screen(asker, "memory purge", embed, private=in_full)
    again = partial(purge_question, id_, back=back, in_full=True)
    screen.button(_("Purge for good"), or_newer(purge, again), style=Style.danger)
    screen.button(_("Cancel"), opens(back or partial(_note, _("Nothing was purged."))))
    return screen


async def history(id_: int, skip: int, asker: Asker, *, back: Builder | None = None) -> Screen:
    """Newest first: as many revisions as fit, after the newest `skip`."""
    memory, private = await _readable(asker, id_)
    entries: list[str] = []
    for position in reversed(range(max(len(memory.history) - skip, 1))):
        entry = _entry(memory, position, asker)
        if entries and len("\n".join([*entries, entry])) > _PAGE_LENGTH:
            break
        entries.append(entry)
    embed = card(_("History of memory #{id}", id=id_), "\n".join(entries))
    embed.set_footer(text=_("Revisions: {count}", count=len(memory.history)))
    screen = Screen(asker, "memory history", embed, private=private, shared=True)
    if skip:
        screen.button(_("Newest"), opens(partial(history, id_, 0, back=back)))
    if skip + len(entries) < len(memory.history):
        screen.button(_("Older"), opens(partial(history, id_, skip + len(entries), back=back)))
    screen.button(_("Back"), opens(back or partial(detail, id_)), "memory show")
    return screen


def _entry(memory: Memory, position: int, asker: Asker) -> str:
    revision = memory.history[position]
    heading = f"**{position + 1}.** {_summary(revision, asker)}"
    if revision.text is None:
        return heading
    before = next((each.text for each in reversed(memory.history[:position]) if each.text), None)
    return f"{heading}\n{diff(before, revision.text, _PAGE_LENGTH - len(heading))}"


def _summary(revision: Revision, asker: Asker) -> str:
    text = _(
        _ACTIONS[revision.action], who=person(revision.by, asker.guild), when=when(revision.at)
    )
    if revision.reviewer is None:
        return text
    return _("{change}, approved by {who}", change=text, who=person(revision.reviewer, asker.guild))
