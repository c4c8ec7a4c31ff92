"""Read a model's raw text: what it asks for, and the words that are fit to post."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from ...reasoning import strip_reasoning
from .bare_code import fence_bare_code
from .directives import Reaction, merged, take_directives
from .echoes import Cast, strip_echoes, strip_markers
from .envelopes import unwrap_json
from .markdown import close_fence, normalise_fences
from .tables import redraw_tables
from .template_tokens import strip_template_tokens

_DEEPEST_ENVELOPE = 3
# Half of a surrogate pair, from a cut-off escape, cannot be encoded for Discord.
_UNSENDABLE = re.compile("[\0\r\ud800-\udfff]")
_VISIBLE = re.compile(r"[^\s`\u200b-\u200f\u2060\u2800\u3164\ufeff]")
_EMPTY_BLOCK = re.compile(r"```\w*\n\s*```")


@dataclass(frozen=True)
class Answer:
    """What the model wrote. Nothing here has been checked against what is allowed or was shown."""

    text: str
    silent: bool
    reply_to: int | None
    reactions: tuple[Reaction, ...]
    used: tuple[int, ...]
    search: str | None
    had_directive: bool


def read_answer(
    raw: str,
    *,
    own_names: Collection[str] = (),
    speakers: Collection[str] = (),
    said: Collection[str] = (),
    question: str = "",
) -> Answer:
    """Split `raw` into directives and clean text.

    `own_names` are the bot's, `speakers` the display names and usernames in the transcript,
    `said` its messages, and `question` the text being answered.
    """
    text = _unwrap(raw, Cast(own_names, speakers, question, said))
    text, directives = take_directives(fence_bare_code(text))
    text = close_fence(redraw_tables(strip_markers(text)).strip())
    asked = merged(directives)
    return Answer(
        text=text if _VISIBLE.search(text) and not _EMPTY_BLOCK.fullmatch(text) else "",
        silent=asked.silent,
        reply_to=asked.reply_to,
        reactions=asked.reactions,
        used=asked.used,
        search=asked.search,
        had_directive=bool(directives),
    )


def _unwrap(text: str, cast: Cast) -> str:
    """Peel off what is around the answer. What an envelope holds needs the same treatment."""
    for _ in range(_DEEPEST_ENVELOPE):
        text = strip_reasoning(_UNSENDABLE.sub("", text)).strip()
        text = strip_echoes(normalise_fences(strip_template_tokens(text)), cast)
        text, was_envelope = unwrap_json(text, cast.question)
        if not was_envelope:
            return close_fence(text)
    return close_fence(_UNSENDABLE.sub("", text))
