"""Works out what an answer rests on, directly or through an earlier answer."""

from __future__ import annotations

from collections.abc import Iterable

from ...base.errors import Refusal
from ...conversation.audiences import includes, model_in
from ...memory.recall.terms import keys_of
from ...memory.workspace import Workspace
from ...provenance.answers import Documents
from .deciding import Reply
from .turn import Turn

# With more on offer than this, comparing them all would hold the answer up.
_MAX_COMPARED_CHARACTERS = 8000


async def grounds_of(turn: Turn, reply: Reply) -> tuple[Workspace, set[int], Documents] | None:
    """In doubt, an answer rests on a memory or a source."""
    core, call, history, since = turn.core, turn.call, turn.history, turn.since
    answers, guild_id = core.answers, call.guild_id
    replied_to = {seen.answers.id: seen.answers for seen in call.messages if seen.answers}
    in_view = {seen.message.id: seen.message for seen in history.known(call.channel)} | replied_to
    earlier = [
        (message, grounds)
        for message in in_view.values()
        if message.author == core.bot.user and (grounds := answers.basis_of(guild_id, message.id))
    ]
    if not reply.text or not (reply.offered or reply.passages or earlier):
        return None
    if not core.has_workspace(call.guild, call.author):
        return None
    try:
        space = await core.workspace(call.guild, call.author)
    except Refusal:  # then it gave the model nothing
        return None
    echo = _Echo(reply.text)
    memories = {*reply.used, *answers.changed_since(space, reply.offered, since)}
    could_name_them = call.spontaneous or turn.settings.directives
    view = space.view(model_in(core, call.channel, call.author.id))
    for id_ in reply.offered - memories:
        text = view.as_read(view.active[id_]).text if id_ in view.active else None
        if not could_name_them or text is None or echo.may_repeat(f"{text.title} {text.body}"):
            memories.add(id_)
    passages = reply.drawn_on.passages if reply.drawn_on.named else ()
    sources = {reply.passages[id_].source.id for id_ in passages}
    for each in reply.passages.values():
        if each.source.id not in sources and (
            not could_name_them or echo.may_repeat(each.passage.text)
        ):
            sources.add(each.source.id)
    for message, grounds in earlier:
        outdated = answers.is_outdated(guild_id, message.id, includes(call.channel))
        if outdated and not answers.changed_since(space, grounds.editions, since):
            continue  # the model was not shown it
        if message.id in replied_to or echo.may_repeat(message.content):
            memories.update(grounds.editions)
            sources.update(grounds.documents.sources)
    documents = Documents(tuple(sorted(sources)), passages)
    return (space, memories, documents) if memories or sources else None


class _Echo:
    def __init__(self, answer: str) -> None:
        self._keys = set(keys_of(answer[:_MAX_COMPARED_CHARACTERS]))
        self._room = _MAX_COMPARED_CHARACTERS - len(answer)

    def may_repeat(self, text: str) -> bool:
        """Whether the answer shares a word with the text, or could be its translation."""
        self._room -= len(text)
        if self._room < 0:
            return True
        if not self._keys and text.isascii():  # an answer such as "ok" has no word to share
            return False
        keys = keys_of(text)
        return not self._keys.isdisjoint(keys) or _is_latin(keys) != _is_latin(self._keys)


def _is_latin(keys: Iterable[str]) -> bool:
    return sum(1 if key.isascii() else -1 for key in keys) >= 0
