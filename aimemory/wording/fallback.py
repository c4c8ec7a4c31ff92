"""Words for a call that went to the fallback."""

from __future__ import annotations

from ..base.i18n import N_, _
from ..net.failures import Cause
from ..usage.fallback import BothFailed, FallbackAnswered
from .explaining import explain
from .services import explain_model

# Without the advice of `services`, which is about the main model's commands.
_STATES = {
    **dict.fromkeys((Cause.QUOTA, Cause.NOT_IN_PLAN), N_("out of quota")),
    **dict.fromkeys((Cause.RATE, Cause.OVER_RATE), N_("rate-limited")),
    Cause.TIMEOUT: N_("timed out"),
    Cause.KEY: N_("key refused"),
    **dict.fromkeys(
        (Cause.UNREACHABLE, Cause.PROXY, Cause.NOT_AN_API, Cause.SERVER, Cause.INTERRUPTED),
        N_("server down"),
    ),
}


def _state(cause: Cause) -> str:
    return _(_STATES.get(cause, N_("request refused")))


@explain.register(FallbackAnswered)
def _explain_answered(note: FallbackAnswered) -> str:
    return _("The fallback answered, as the main model failed ({state}).", state=_state(note.cause))


@explain.register(BothFailed)
def _explain_both(error: BothFailed) -> str:
    second = _(
        "The fallback failed too ({state}). `[p]ai fallback endpoint` sets and tests it.",
        state=_state(error.second.cause),
    )
    if error.second.cause is Cause.CONTEXT:
        second = _("The prompt does not fit the fallback (`[p]ai set fallbackcontextsize`).")
    return f"{explain_model(error)} {second}"
