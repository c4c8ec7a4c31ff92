"""The tools that a model may call: built in, from other cogs, and on MCP servers."""

from .box import Toolbox
from .offers import ToolOffer, ToolRequest
from .results import ToolFile, ToolResult

__all__ = ["ToolFile", "ToolOffer", "ToolRequest", "ToolResult", "Toolbox"]
