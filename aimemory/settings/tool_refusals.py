"""Why a tool could not be set, connected or run."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ..base.errors import Refusal
from ..net.failures import ServiceError


@dataclass
class UnknownTool(Refusal):
    """The text names no tool, cog or MCP server."""

    typed: str
    suggestion: str | None


@dataclass
class AmbiguousTool(Refusal):
    """The text could mean any of several tools or groups."""

    typed: str
    names: Sequence[str]


@dataclass
class ToolLimit(Refusal):
    """A server would have too many of something."""

    of: Literal["servers", "tools"]
    most: int


class BadServerName(Refusal):
    """An MCP server cannot have this name."""


class ToolChanged(Refusal):
    """The tool is described otherwise than when it was looked at."""


class McpOff(Refusal):
    """The bot owner has not allowed MCP."""


class McpMissing(Refusal):
    """MCP is allowed, but its SDK is gone."""


@dataclass
class McpFailed(Refusal):
    """An MCP server could not be used."""

    error: ServiceError
