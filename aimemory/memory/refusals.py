"""Why the workflow refuses a step."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from ..base.errors import Refusal
from .records import Memory, Proposal


@dataclass
class Unknown(Refusal):
    what: Literal["memory", "proposal", "draft"]
    id: int


@dataclass
class Duplicate(Refusal):
    existing: int


@dataclass
class Outdated(Refusal):
    """An edit started from an older version than this one."""

    latest: Memory


@dataclass
class Stale(Refusal):
    """The card that was acted on shows an older text than the record holds."""

    what: Literal["memory", "draft"]
    id: int


@dataclass
class Conflict(Refusal):
    proposal: Proposal


@dataclass
class AlreadyDecided(Refusal):
    proposal: Proposal


@dataclass
class AlreadyProposed(Refusal):
    proposal: int


@dataclass
class NotYours(Refusal):
    proposal: int


@dataclass
class IsDeleted(Refusal):
    id: int


@dataclass
class Unchanged(Refusal):
    id: int
    state: Literal["text", "pinned", "unpinned", "active"]


@dataclass
class Full(Refusal):
    what: Literal["memories", "proposals", "drafts"]
    limit: int


class Archived(Refusal):
    pass


class JobRunning(Refusal):
    pass


class JobCancelled(Refusal):
    pass
