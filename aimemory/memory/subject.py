"""Works out whom a new text is about. It is a first guess, which a person sees and can correct."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection
from dataclasses import replace

from ..base.code_spans import mask_code
from .first_person import is_first_person
from .records import Text

# Somebody else's words, and what is not prose.
_NOT_OWN_WORDS = re.compile(
    r"""^>>>\ (?s:.*) | ^>\ .*
    | "[^"]{1,1000}" | [“„][^“”]{1,1000}[”“] | «[^«»]{1,1000}»
    | 「[^「」]{1,1000}」 | 『[^『』]{1,1000}』
    | (?<!\w)['‘](?:[^'‘’\n]|(?<=\w)['’](?=[a-z])){1,300}['’](?![a-z])
    | <[^<>\s]{1,300}> | :\w{1,64}: | (?<!\S)[#@!/]\S+ | (?<!\S)\S*?\w(?:://|[.@/][a-z]{2})\S*""",
    re.MULTILINE | re.VERBOSE,
)


def filled_in(text: Text, writer_id: int | None, never_about: Collection[int] = ()) -> Text:
    """About the one member whom it mentions, or else its writer if it says "I", or else nobody.

    A subject that is already set stays. `never_about` is for the bot's own id.
    """
    if text.about is not None:
        return text
    prose = mask_code(unicodedata.normalize("NFC", f"{text.title}\n{text.body}"))
    mentioned = Text(prose).mentioned.difference(never_about)
    if len(mentioned) == 1:
        return replace(text, about=mentioned.pop())
    if writer_id not in never_about and is_first_person(_NOT_OWN_WORDS.sub("…", prose)):
        return replace(text, about=writer_id)
    return text
