"""Words for what an answer drew on."""

from __future__ import annotations

from ..base.i18n import _
from ..provenance.citations import PassagesOffered
from .explaining import explain


@explain.register(PassagesOffered)
def _explain_offered(note: PassagesOffered) -> str:
    if note.used is None:
        return _("Passages from documents offered to the model: {count}.", count=note.offered)
    return _(
        "Passages from documents offered to the model: {count}. It said that it used: {used}.",
        count=note.offered,
        used=note.used,
    )
