"""A person's data: handing it over, and erasing it."""

from __future__ import annotations

import asyncio
import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from typing import Any

from ..app import App
from ..base.errors import Refusal, Unloaded
from ..memory.erasure import erase_person, without_id
from ..memory.workspace import Workspace
from ..settings.store import Server
from ..storage import uninterrupted
from ..wording import explain

FILE_NAME = "aimemory.json"

log = logging.getLogger("red.aimemory")


async def collect(app: App, user_id: int) -> bytes:
    """Everything stored about this person, as JSON."""
    core = app.core
    workspaces: dict[str, Any] = {}
    # Their own comes first: opening it after an erasure had come in between would make it anew.
    owners = [(user_id, True)] if core.library.exists(user_id, personal=True) else []
    owners += [(guild_id, False) for guild_id in sorted(core.library.servers())]
    for owner_id, personal in owners:
        name = "personal" if personal else f"server {owner_id}"
        try:
            space = await core.library.open(owner_id, personal=personal, briefly=True)
        except Unloaded:
            raise
        except Refusal as refusal:
            workspaces[name] = f"unreadable: {explain(refusal)}"
        else:
            if share := await _share_of(space, user_id):
                workspaces[name] = share
    data = {
        "user_id": user_id,
        "choices": core.people[user_id],
        "calls": await core.ledger.calls_of(user_id),
        "reposts": core.reposts.by(user_id),
        "workspaces": workspaces,
    }
    text = await asyncio.to_thread(json.dumps, data, default=asdict, ensure_ascii=False, indent=1)
    return text.encode()


async def _share_of(space: Workspace, user_id: int) -> dict[str, Any]:
    head, memories = space.contents.store.head, list(space.contents.store.memories.values())

    def revisions() -> list[dict[str, Any]]:
        return [
            {"memory": memory.id, **asdict(revision)}
            for memory in memories
            for revision in memory.history
            if revision.by == user_id
        ]

    share = {
        "memories": memories if space.personal else None,
        "revisions": None if space.personal else await asyncio.to_thread(revisions),
        "proposals": space.contents.proposals_of(user_id),
        "reviews": [
            {"proposal": each.id, "state": each.state, "note": each.note}
            for each in space.contents.store.proposals.values()
            if each.reviewer == user_id
        ],
        "drafts": space.contents.drafts_of(user_id),
        "jobs": [job for job in head.jobs.values() if job.author == user_id],
        "switches": head.members.get(user_id),
    }
    return {name: part for name, part in share.items() if part}


@uninterrupted
async def erase(app: App, user_id: int, *, keep_opt_out: bool) -> None:
    """Logs each part that cannot be read or saved and goes on. Then raises, for Red to report."""
    core, failures = app.core, list[Refusal]()

    @contextmanager
    def noting_failure() -> Iterator[None]:
        try:
            yield
        except Refusal as failure:
            log.error("An erasure is incomplete. %s", explain(failure))
            failures.append(failure)

    with noting_failure():
        await app.extractor.cancel_for(user_id)
    app.conductor.erase_person(user_id)
    with noting_failure():
        await core.library.erase_personal(user_id)
    # Other people's personal memories can mention them too.
    for personal, owners in ((False, core.library.servers()), (True, core.library.users())):
        for owner_id in owners:
            with noting_failure():
                if core.library.exists(owner_id, personal=personal):
                    space = await core.library.open(owner_id, personal=personal, briefly=True)
                    await erase_person(space, user_id)
    for guild_id in core.settings.configured_servers():
        with noting_failure():
            await core.settings.change(guild_id, lambda server: _unnamed_in(server, user_id))
    with noting_failure():
        await core.ledger.erase_person(user_id)
    with noting_failure():
        await core.people.erase(user_id, keep_opt_out=keep_opt_out)
    if failures:
        raise failures[0]


def _unnamed_in(server: Server, user_id: int) -> Server:
    chosen = dict(server.chosen)
    if "persona" in chosen:
        chosen["persona"] = without_id(chosen["persona"], user_id)
    if "triggers" in chosen:
        chosen["triggers"] = [word for word in chosen["triggers"] if str(user_id) not in word]
    personas = {id_: without_id(text, user_id) for id_, text in server.personas.items()}
    return replace(server, chosen=chosen, personas=personas)
