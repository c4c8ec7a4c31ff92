"""Open an answer that is one JSON envelope, and fence one that is bare JSON or code."""

import json
import re
from contextlib import suppress

from pydantic_core import from_json

from ...base.code_spans import FENCE, fenced

_REPLY_KEYS = ("reply", "response", "reply_text", "final_answer")
# Real data has these too, so they count only outside a fence, and with nothing else like data.
_COMMON_KEYS = ("answer", "message", "content", "text")
_THOUGHT_KEYS = ("thought", "thoughts", "thinking", "reasoning")
_ENVELOPE_KEYS = {
    *(*_REPLY_KEYS, *_COMMON_KEYS, *_THOUGHT_KEYS, "role", "action", "silent", "should_reply"),
    *("react", "reaction", "reactions", "reply_to", "used", "search", "memory", "memories"),
}
_JSON = re.compile(r"(?P<fence>```(?:json)?\s*)?(?P<json>(?:\[\s*)?\{\s*[\"'].*)", re.DOTALL)
_MAY_BE_JSON = re.compile(r"(?:`{1,3}[json]{0,4}\s*)?(?:\[\s*)?(?:\{\s*(?:[\"'].*)?)?", re.DOTALL)
_SLOPPY = re.compile(
    r"""\{\s*(["'])(reply|response)\1\s*:\s*\1(.*?)"""
    r"""(?:\1\s*(?:,\s*\1\w*(?:\1\s*:|\Z)|,?\s*\}\Z|,?\Z)|\Z)""",
    re.DOTALL,
)
_CUT_ESCAPE = re.compile(r"(?:\\ud[89ab]\w\w)?(?:\\(?:u\w{0,3})?)?\Z", re.IGNORECASE)
_ASKS_FOR_JSON = re.compile(r"""json|제이슨|payload|schema|\{\s*["']""", re.IGNORECASE)
_ASKS_FOR_DATA = re.compile(
    r"\b(?:api|endpoint|webhook|response|object|dict|field|return|example|sample|mock)|응답|예시",
    re.IGNORECASE,
)
# Only first lines that no sentence shares.
_CODE = re.compile(
    r"(?:(?P<python>(?:async )?def \w+\(.*:|class \w+(?:\(.*\))?:(?=\n +(?:def|pass|\w+ = )))"
    r"|(?P<js>(?:async )?function \w+\(.*\{)|(?P<cpp>#include ?<[\w./]+>)|(?P<sh>#!/.*))"
    r"(?:\n(?:[ \t#@}].*|.*[;{:)]|[\w.]+ = .*)?)+"
)


def may_be_envelope(start: str) -> bool:
    """Whether an answer that begins so must be read whole. A fence with words after it is none."""
    is_past = start.count(FENCE) > 1 and not start.endswith(FENCE) and f"\n{FENCE}\n" in start
    return not is_past and bool(_MAY_BE_JSON.fullmatch(start))


def open_envelope(text: str, question: str) -> str | None:
    """The words for chat, which may be none, if the whole text is an envelope."""
    said, _, last = text.rpartition("\n")
    is_added = last.startswith(('{"reply"', '{"memory": {')) and said.rstrip()[-1:] not in ":,["
    if is_added and not _ASKS_FOR_JSON.search(question) and _parse(last):
        return said  # the answer in words, then once more as an envelope
    found = _JSON.fullmatch(text)
    value = _parse(found["json"].removesuffix(FENCE).rstrip()) if found else None
    value = value[0] if isinstance(value, list) and len(value) == 1 else value
    if not found or not isinstance(value, dict):
        return None
    fields = {key.lower(): field for key, field in value.items()}
    is_plain = fields.keys() <= _ENVELOPE_KEYS
    if not is_plain and (found["fence"] or "reply" not in fields):
        return None
    keys = _REPLY_KEYS + (() if found["fence"] else _COMMON_KEYS)
    key = next((key for key in keys if key in fields), None)
    words = fields.get(key)
    if isinstance(words, dict):
        words = next((words[each] for each in _COMMON_KEYS if each in words), words)
    if _ASKS_FOR_JSON.search(question):
        # Still an envelope when it wraps the JSON that was asked for, or talk about JSON.
        is_wrapper = key in _REPLY_KEYS and key not in question.lower()
        is_text = isinstance(words, str) and _ASKS_FOR_JSON.search(words)
        return str(words) if is_wrapper and is_text and not found["fence"] else None
    if (found["fence"] or key in _COMMON_KEYS) and _ASKS_FOR_DATA.search(question):
        return None
    if found["fence"] and key == "response" and len(fields) == 1 and " " not in str(words):
        return None  # a status, as servers give
    if key is None:
        is_unfinished = not fields or fields.keys() & {*_THOUGHT_KEYS, "silent", "should_reply"}
        return "" if is_unfinished and not found["fence"] else None
    return None if isinstance(words, dict | list) else "" if words is None else str(words)


def fence_if_code(text: str) -> str:
    """Outside a fence, Discord would read the `*` and `_` of code as styling."""
    if code := _CODE.fullmatch(text):
        return text if FENCE in text else fenced(text, code.lastgroup or "")
    return (
        fenced(text, "json") if text.startswith(("{", '["', "[{", "[\n")) and _parse(text) else text
    )


def _parse(source: str) -> object:
    """The value, if the source is one and nothing else. It may be cut off, or sloppy."""
    with suppress(ValueError, RecursionError):
        # Not strict, since models put real line breaks inside strings.
        value, end = json.JSONDecoder(strict=False).raw_decode(source)
        return None if source[end:].strip() else value
    if sloppy := _SLOPPY.match(source):
        words = _CUT_ESCAPE.sub("", sloppy[3]).replace("\\'", "'")
        with suppress(ValueError):
            words = json.loads(f'"{words}"', strict=False)
        return {sloppy[2]: words}
    with suppress(ValueError):
        return from_json(_CUT_ESCAPE.sub("", source), allow_partial="trailing-strings")
    return None
