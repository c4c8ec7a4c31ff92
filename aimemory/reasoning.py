"""Remove the reasoning that some models write into their answer."""

import re

_NAMES = r"(?:\w{1,8}:)?(?:think|thinking|thought|thoughts|reasoning|scratchpad)"
_OPENING = (
    rf"<{_NAMES}>|(?-i:\[THINK\])|◁think▷|<\|begin_of_thought\|>|<\|START_THINKING\|>"
    r"|<\|channel\|?>(?:analysis|thought)"
)
_CLOSING = (
    rf"</{_NAMES}>|(?-i:\[/THINK\])|◁/think▷|<\|end_of_thought\|>|<\|END_THINKING\|>"
    r"|<\|channel\|>final<\|message\|>|<channel\|>"
)
# "The <think> tag holds…" talks about a tag, and must not cost the rest of the answer.
_NOT_A_MENTION = r"(?! (?:tags?\b|blocks?\b|태그|and </)|, )"
# A backtick before a word opens a span; it does not close a stray one left in the reasoning.
_CODE = r"```.*?```|``(?:[^`\n]|`(?!`))+``|`[^`\s]+`|`[^`\n]+`(?![`a-z0-9])"

_ANY_TAG = re.compile(f"{_OPENING}|{_CLOSING}", re.IGNORECASE)
_CLOSING_TAG = re.compile(_CLOSING, re.IGNORECASE)
_LANDMARK = re.compile(
    rf"{_CODE}|(?P<open_fence>```\w*\n)"
    rf"|(?:(?P<opening>{_OPENING})|(?P<closing>{_CLOSING})){_NOT_A_MENTION}",
    re.IGNORECASE | re.DOTALL,
)


def strip_reasoning(text: str) -> str:
    """Drop `<think>`-style blocks, even with one tag missing. Tags inside code are kept."""
    if not _ANY_TAG.search(text):
        return text
    kept: list[str] = []
    kept_from = position = 0
    while found := _LANDMARK.search(text, position):
        position = found.end()
        if found["opening"]:
            kept.append(text[kept_from : found.start()])
            closing = _CLOSING_TAG.search(text, position)
            kept_from = position = closing.end() if closing else len(text)
        elif found["closing"]:
            # The chat template opened the first block. A later lone tag is only litter.
            if kept_from:
                kept.append(text[kept_from : found.start()])
            kept_from = position
        elif found["open_fence"]:
            # Cut-off code, unless the fence was left open inside the reasoning.
            tag = _ANY_TAG.search(text, position)
            if kept_from or not tag or not _CLOSING_TAG.fullmatch(tag[0]):
                break
    kept.append(text[kept_from:])
    return "".join(kept).strip()
