"""One memory: its card, its history, and what a manager can do with it."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from functools import partial

from ...i18n import N_, _
from ...memory import workflow
from ...memory.records import Action, Memory, Revision
from ...wording.markup import person, when
from ..asker import Asker, card
from ..diffs import diff
from ..screen import Screen, Style, opens, show
from . import writing
from .common import add_way_back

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
    deleted = space.memory(id_).deleted
    memory = (
        space.memory(id_)
        if deleted and await asker.may("memory restore")
        else space.active_memory(id_)
    )
    return memory, deleted or not await asker.memory_is_public()


async def detail(id_: int, asker: Asker) -> Screen:
    memory, private = await _readable(asker, id_)
    space = await asker.workspace()
    mark = "🗑️ " if memory.deleted else "📌 " if memory.pinned else ""
    embed = card(
        mark + _("Memory #{id}", id=id_) + (f" · {memory.text.title}" if memory.text.title else ""),
        memory.text.body,
    )
    ends = dict.fromkeys((memory.history[0], memory.history[-1]))
    embed.add_field(name=_("History"), value="\n".join(map(_summary, ends)), inline=False)
    use = space.store.uses.get(id_)
    used = (
        _("Uses: {count}, last {when}", count=use.count, when=when(use.last))
        if use
        else _("Uses: 0")
    )
    embed.add_field(name=_("In replies"), value=used, inline=False)
    screen = Screen(asker, "memory show", embed, private=private, shared=True)
    if not memory.deleted and not space.archived:
        screen.button(
            _("Edit"), lambda asker: writing.edit(asker, id_), "memory edit", style=Style.primary
        )
    screen.button(_("History"), opens(partial(history, id_, 0)), "memory history")
    actions: list[tuple[str, str, Callable[[Asker, int], Awaitable[str]]]] = [
        (_("Unpin"), "memory unpin", unpin) if memory.pinned else (_("Pin"), "memory pin", pin),
        (_("Delete"), "memory delete", delete),
    ]
    for label, command, action in (
        [(_("Restore"), "memory restore", restore)] if memory.deleted else actions
    ):
        if not space.archived and await asker.may(command):
            screen.button(label, partial(_act, action, id_), command)
    if await asker.may("memory purge"):
        screen.button(
            _("Purge"), opens(partial(purge_question, id_)), "memory purge", style=Style.danger
        )
    add_way_back(screen)
    return screen


async def _act(action: Callable[[Asker, int], Awaitable[str]], id_: int, asker: Asker) -> None:
    done = await action(asker, id_)
    hidden = action is delete and not (asker.guild is None or _is_ephemeral(asker))
    if hidden or (action is delete and not await asker.may("memory restore")):
        await show(asker, partial(_note, done))  # takes the deleted text off a public card
    else:
        await show(asker, partial(detail, id_), done)


def _is_ephemeral(asker: Asker) -> bool:
    message = asker.interaction.message if asker.interaction else None
    return message is not None and message.flags.ephemeral


async def _note(text: str, asker: Asker) -> Screen:
    screen = Screen(asker, "memory", card(_("Memory"), text))
    add_way_back(screen)
    return screen


async def pin(asker: Asker, id_: int) -> str:
    await workflow.pin(await asker.open_workspace(), id_, asker.user.id, True)
    return _("Pinned memory #{id}. It now comes first when not all memories fit.", id=id_)


async def unpin(asker: Asker, id_: int) -> str:
    await workflow.pin(await asker.open_workspace(), id_, asker.user.id, False)
    return _("Unpinned memory #{id}.", id=id_)


async def delete(asker: Asker, id_: int) -> str:
    await workflow.delete(await asker.workspace(), id_, asker.user.id)
    return _("Deleted memory #{id}. `[p]memory restore {id}` brings it back.", id=id_)


async def restore(asker: Asker, id_: int) -> str:
    await workflow.restore(await asker.open_workspace(), id_, asker.user.id)
    return _("Restored memory #{id}.", id=id_)


async def purge_question(id_: int, asker: Asker) -> Screen:
    async def purge(asker: Asker) -> None:
        space = await asker.workspace()
        await asker.patiently(workflow.purge(space, id_))
        await space.vectors.forget([id_])
        await show(asker, partial(_note, _("Purged memory #{id} and its history.", id=id_)))

    (await asker.workspace()).memory(id_)
    warning = _("This erases the memory, its history and its proposals. It cannot be undone.")
    screen = Screen(asker, "memory purge", card(_("Purge memory #{id}?", id=id_), warning))
    screen.button(_("Purge for good"), purge, style=Style.danger)
    screen.button(_("Cancel"), opens(partial(_note, _("Nothing was purged."))))
    return screen


async def history(id_: int, skip: int, asker: Asker) -> Screen:
    """Newest first: as many revisions as fit, after the newest `skip`."""
    memory, private = await _readable(asker, id_)
    entries: list[str] = []
    for position in reversed(range(max(len(memory.history) - skip, 1))):
        entry = _entry(memory, position)
        if entries and len("\n".join([*entries, entry])) > _PAGE_LENGTH:
            break
        entries.append(entry)
    embed = card(_("History of memory #{id}", id=id_), "\n".join(entries))
    embed.set_footer(text=_("Revisions: {count}", count=len(memory.history)))
    screen = Screen(asker, "memory history", embed, private=private, shared=True)
    if skip:
        screen.button(_("Newest"), opens(partial(history, id_, 0)))
    if skip + len(entries) < len(memory.history):
        screen.button(_("Older"), opens(partial(history, id_, skip + len(entries))))
    screen.button(_("Back"), opens(partial(detail, id_)), "memory show")
    return screen


def _entry(memory: Memory, position: int) -> str:
    revision = memory.history[position]
    heading = f"**{position + 1}.** {_summary(revision)}"
    if revision.text is None:
        return heading
    before = next((each.text for each in reversed(memory.history[:position]) if each.text), None)
    return f"{heading}\n{diff(before, revision.text, _PAGE_LENGTH - len(heading))}"


def _summary(revision: Revision) -> str:
    text = _(_ACTIONS[revision.action], who=person(revision.by), when=when(revision.at))
    if revision.reviewer is None:
        return text
    return _("{change}, approved by {who}", change=text, who=person(revision.reviewer))
