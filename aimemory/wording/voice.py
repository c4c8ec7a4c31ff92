"""Words for why a voice message was not turned into text."""

from __future__ import annotations

from ..base.i18n import _
from ..base.unheard import NoSpeech, NotTranscribed, VoiceTooLong
from .explaining import explain


@explain.register(NotTranscribed)
def _explain_not_transcribed(refusal: NotTranscribed) -> str:
    return _("I could not transcribe the voice message.") + " " + explain(refusal.why)


@explain.register(VoiceTooLong)
def _explain_too_long(refusal: VoiceTooLong) -> str:
    return _(
        "The limit is {minutes} minutes and {megabytes} MB. Send a shorter one, or type it.",
        minutes=refusal.minutes,
        megabytes=refusal.megabytes,
    )


@explain.register(NoSpeech)
def _explain_no_speech(refusal: NoSpeech) -> str:
    return _("I heard no words in it.")
