"""Words for the tools that a turn used."""

from __future__ import annotations

from ..base.i18n import _
from ..base.reasons import ToolsUsed
from .explaining import explain
from .markup import code, shorten

_MOST_NAMED = 5


@explain.register(ToolsUsed)
def _tools_used(used: ToolsUsed) -> str:
    sentences = (
        used.ran and _("Tools that ran: {names}.", names=_listed(used.ran)),
        used.failed and _("Tools that failed: {names}.", names=_listed(used.failed)),
        used.declined and _("Tools that were not allowed: {names}.", names=_listed(used.declined)),
    )
    return " ".join(each for each in sentences if each)


def _listed(names: tuple[str, ...]) -> str:
    more = ["…"] if len(names) > _MOST_NAMED else []
    return ", ".join([*(code(shorten(name, 50)) for name in names[:_MOST_NAMED]), *more])
