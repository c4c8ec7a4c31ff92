"""Why a voice message was not turned into text."""

from __future__ import annotations

from dataclasses import dataclass

from .errors import Refusal


@dataclass(eq=False)
class NotTranscribed(Refusal):
    """A voice message that a question depends on has no text."""

    why: Refusal


@dataclass(eq=False)
class VoiceTooLong(Refusal):
    """It is past one of these limits."""

    minutes: int
    megabytes: int


class NoSpeech(Refusal):
    """The transcription model found no words."""
