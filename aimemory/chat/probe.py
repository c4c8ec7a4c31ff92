"""The live test of an endpoint."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ..conversation.transcript import Line, Transcript
from ..core import Core
from ..llm.requests import Request
from ..net.failures import Cause, ServiceError
from ..settings.store import Connection
from ..usage.ledger import Bill
from . import prompt
from .reader import read

_QUESTION = "What is the capital of France?"
_MAX_TOKENS = 600


@dataclass(frozen=True)
class Probed:
    connection: Connection
    empty: bool  # no failure, since a reasoning model may need more room than the test gives


async def probe(core: Core, guild_id: int | None, connection: Connection) -> Probed:
    """Ask a plain question with directives on offer. Raises if the endpoint does not work."""
    if len(connection.model) > 200:
        raise ServiceError(Cause.MODEL, sent=False)
    settings = await core.settings.of(guild_id)
    brief = prompt.Brief("Bot", "Test", directives=frozenset({"silent", "reply", "react"}))
    line = Line(1, "now", "Member (@member)", "", _QUESTION, "", None)
    asked = prompt.build(brief, Transcript(question=[line]), context=4096)
    completion = await core.meter.complete(
        Bill("test", guild_id, None, settings, on_owner=False),
        core.settings.endpoint(connection),
        Request.of(
            asked.system, asked.user, max_tokens=min(_MAX_TOKENS, settings.contextsize // 2)
        ),
    )
    answer = await read(completion.text, asked)
    only_directives = answer.silent or (answer.had_directive and not answer.text)
    empty = not answer.text and not answer.had_directive
    return Probed(replace(connection, directives=not only_directives), empty)
