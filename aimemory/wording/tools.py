"""Words for a tool that could not be set or run, and for an MCP server that failed."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from ..base.i18n import N_, _
from ..base.sdk_repair import McpNotInstalled
from ..net.failures import Cause
from ..settings import tool_refusals as refusals
from .explaining import explain
from .markup import code, did_you_mean
from .services import MODEL_CAUSES, http_status

_MCP_CAUSES = {
    Cause.BAD_URL: N_(
        "That is not a usable URL. It should look like `https://example.org/mcp`, with no key or "
        "query in it."
    ),
    Cause.PRIVATE_ADDRESS: MODEL_CAUSES[Cause.PRIVATE_ADDRESS],
    Cause.PROXY: MODEL_CAUSES[Cause.PROXY],
    Cause.UNREACHABLE: N_("I could not reach the MCP server."),
    Cause.REDIRECT: N_("The MCP server redirects elsewhere. Connect it by its final URL."),
    Cause.NOT_AN_API: N_(
        "That URL does not answer like an MCP server with streamable HTTP. The right one usually "
        "ends in `/mcp`."
    ),
    Cause.KEY: N_("The MCP server needs a key, or refused the one that it got."),
    Cause.RATE: N_("The MCP server's rate limit was hit."),
    Cause.TOOLS: N_("That MCP server has no tools."),
    Cause.TIMEOUT: N_("The MCP server timed out."),
    Cause.TOO_LARGE: N_("The MCP server's answer was too large, or lists too many tools."),
}


def describe_mcp_server(name: str, modes: Sequence[str]) -> str:
    return _(
        "Connected {name}. Tools: {count}, of which in use: {used}. Whoever runs that server "
        "reads what the model sends to a tool, which can hold members' words and memories.",
        name=code(name.casefold()),
        count=len(modes),
        used=sum(mode != "off" for mode in modes),
    )


def describe_mcp_removal(name: str) -> str:
    return _("Disconnected {name}, and removed its key and its tools.", name=code(name))


def what_tools_need(keys: Collection[str]) -> list[str]:
    if "builtin:builtin/make_image" in keys:
        return [_("`make_image` works once `[p]ai set imagemodel` names a model.")]
    return []


@explain.register(refusals.McpFailed)
def _explain_mcp_failure(failed: refusals.McpFailed) -> str:
    error = failed.error
    text = _(_MCP_CAUSES.get(error.cause, N_("The MCP server answered with an error.")))
    return text + http_status(error)


@explain.register(refusals.McpOff)
def _explain_mcp_off(refusal: refusals.McpOff) -> str:
    return _("MCP servers are off until the bot owner runs `[p]ai owner set mcp on`.")


@explain.register(refusals.McpMissing)
def _explain_mcp_missing(refusal: refusals.McpMissing) -> str:
    return _("The `mcp` package is missing. `[p]ai owner set mcp on` installs it again.")


@explain.register(McpNotInstalled)
def _explain_not_installed(refusal: McpNotInstalled) -> str:
    return _(
        "I could not install the `mcp` package (the log has the cause), so nothing changed. With "
        "Downloader loaded, run `[p]pipinstall {packages}`, restart the bot, and try again.",
        packages=" ".join(refusal.requirements),
    )


@explain.register(refusals.UnknownTool)
def _explain_unknown(refusal: refusals.UnknownTool) -> str:
    text = _("I find no {name}. `[p]ai tool list` has the names.", name=code(refusal.typed))
    return text + did_you_mean(refusal.suggestion)


@explain.register(refusals.AmbiguousTool)
def _explain_ambiguous(refusal: refusals.AmbiguousTool) -> str:
    names = ", ".join(map(code, refusal.names[:10]))
    return _(
        "{name} is ambiguous. Use one of these: {names}", name=code(refusal.typed), names=names
    )


@explain.register(refusals.ToolLimit)
def _explain_limit(refusal: refusals.ToolLimit) -> str:
    if refusal.of == "servers":
        return _("At most {most} MCP servers can be connected.", most=refusal.most)
    return _("At most {most} tools can be in use, so nothing changed.", most=refusal.most)


@explain.register(refusals.BadServerName)
def _explain_bad_name(refusal: refusals.BadServerName) -> str:
    return _(
        "An MCP server's name is up to 32 letters, digits, `-` and `_`, and is neither `builtin` "
        "nor that of a cog with tools."
    )


@explain.register(refusals.ToolChanged)
def _explain_changed(refusal: refusals.ToolChanged) -> str:
    return _("That tool's description has just changed. Open it again, and read it first.")
