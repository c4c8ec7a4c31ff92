"""Which documents exist. Config cannot list them."""

from __future__ import annotations

from dataclasses import dataclass, field

from pydantic import TypeAdapter, with_config

from .storage import KNOWN_FIELDS, MAIN, Cached, Document, allow


@with_config(KNOWN_FIELDS)
@dataclass(frozen=True)
class Directory:
    configured: frozenset[int] = frozenset()  # servers with settings
    metered: frozenset[int] = frozenset()  # servers with a usage ledger
    shared: frozenset[int] = frozenset()  # servers with a workspace
    # A personal workspace is named by a random id, so that erasure leaves no user id in a path.
    personal: dict[int, str] = field(default_factory=dict)
    # Workspaces that may hold a job: the only ones opened at start-up.
    busy: frozenset[str] = frozenset()
    # Personal workspaces that belong to nobody any more, until their documents are gone.
    erasing: frozenset[str] = frozenset()


async def load_directory() -> Cached[Directory]:
    allow()
    return await Cached.load(Document(f"{MAIN}-directory", TypeAdapter(Directory)), Directory())
