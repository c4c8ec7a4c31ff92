"""How a call ended, and who gets to hear of it."""

from __future__ import annotations

from dataclasses import dataclass

from ..base.errors import Refusal
from ..base.reasons import Declined, Reason
from ..conversation.call import Call, Summons
from ..usage.ledger import CapReached

_NEVER_A_NOTICE = {
    Reason.DISABLED,
    Reason.IGNORED,
    Reason.CANNOT_SEND,
    Reason.LOCKED,
    Reason.DELETED,
    Reason.NOT_POSTED,
}
_NOTICE_IF_ASKED = {Reason.ROLES, Reason.DMS_OFF}
_NOTICE_IF_ADDRESSED = {Reason.THREAD, Reason.ELSEWHERE, Reason.OPTED_OUT, Reason.NO_ENDPOINT}


@dataclass(frozen=True)
class Outcome:
    """Already in words, since an error would keep its frames, and so people's text, alive."""

    at: float
    spontaneous: bool
    lines: tuple[str, ...]


def is_worth_a_notice(call: Call, refusal: Refusal) -> bool:
    """One rule, whether a gate was shut at once or while the call waited."""
    reason = refusal.reason if isinstance(refusal, Declined) else None
    if call.spontaneous or reason in _NEVER_A_NOTICE:
        return False
    if reason in _NOTICE_IF_ASKED:
        return call.summons in (Summons.ASKED, Summons.QUICK)
    return reason not in _NOTICE_IF_ADDRESSED or call.summons is not Summons.OVERHEARD


def is_personal(ending: Refusal) -> bool:
    """Whether it is about the caller, and so no business of others who ask `ai why`."""
    if isinstance(ending, CapReached):
        return ending.cap == "membercalls"
    return ending in (Declined(Reason.OPTED_OUT), Declined(Reason.IGNORED))
