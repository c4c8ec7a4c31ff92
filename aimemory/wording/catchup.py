"""Words for how a catch-up ended."""

from __future__ import annotations

from ..base.i18n import N_, _
from ..base.reasons import CatchUpRefused, CaughtUp
from .explaining import explain
from .markup import when

_CAUSES = {
    "period": N_("The period is a time like `30m`, `6h` or `2d`, from a minute to 30 days."),
    "history_off": N_("I read no earlier messages in this server (`[p]ai set history`)."),
    "not_for_caller": N_("You may not read this channel's history, so I don't summarise it."),
    "not_for_bot": N_(
        "I need the Read Message History permission here, and in a voice channel Connect too."
    ),
    "not_fetched": N_("Discord did not give me the messages. Please try again."),
    "running": N_("Your last catch-up is still under way."),
    "cooldown": N_("You can catch up again {when} (`[p]ai set cooldown`)."),
    "withheld": N_(
        "Somebody has since withdrawn messages that this summary rests on. Catch up again."
    ),
}


@explain.register(CatchUpRefused)
def _explain_refused(refusal: CatchUpRefused) -> str:
    return _(_CAUSES[refusal.cause], when=when(refusal.until))


@explain.register(CaughtUp)
def _explain_caught_up(ending: CaughtUp) -> str:
    text = _("I caught you up. Messages read: {count}.", count=ending.messages)
    return " ".join([text, *map(explain, ending.notes)])
