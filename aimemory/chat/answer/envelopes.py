"""Unwrap an answer that came as JSON, and put any other JSON in a fence."""

import json
import re
from contextlib import suppress

from pydantic_core import from_json

from .directives import skip_directives
from .markdown import CODE, FENCE, fenced, read_block

_ANSWER_KEYS = ("reply", "response", "answer", "reply_text", "final_answer")
# Real data has these too, so they mark an envelope only when nothing else looks like data.
_COMMON_KEYS = ("message", "content", "text", "output", "say")
_DECISION_KEYS = {"silent", "action", "react", "reaction", "reactions", "memory", "should_reply"}
_ENVELOPE_KEYS = {
    *_ANSWER_KEYS,
    *_COMMON_KEYS,
    *_DECISION_KEYS,
    *("role", "type", "emoji", "target", "reply_to", "used", "search", "memories", "speaker"),
    *("thought", "thoughts", "thinking", "reasoning", "reason", "confidence"),
}
# A failed parse may read to the end of the text, so only this many are tried.
_MOST_ATTEMPTS = 16

_OPENING = r"""\{\s*["']|\[\s*(?:\{\s*)?\""""
_LANDMARK = re.compile(rf"{CODE}|(?P<json>{_OPENING})")
_ASKS_FOR_JSON = re.compile(
    r"""json|제이슨|payload|schema|\bdict\b|(?:request|response) body|\{\s*["']""", re.IGNORECASE
)
_SLOPPY_START = re.compile(r"""\{\s*(["'])(?P<key>\w+)\1\s*:\s*\1""")
_SLOPPY_END = re.compile(r"""["']\s*(?:,\s*["']\w+["']\s*:|(?:,\s*)?\}\Z)""")
_ESCAPE = re.compile(r"""\\(["'\\n])""")
_CUT_ESCAPE = re.compile(r"(?:\\ud[89ab]\w\w)?(?:\\(?:u\w{0,3})?)?\Z", re.IGNORECASE)
_CUT_AFTER_KEY = re.compile(r'\{\s*"(\w+)"[\s:]*')
_DECODER = json.JSONDecoder(strict=False)  # models put real line breaks inside strings


def unwrap_json(text: str, question: str) -> tuple[str, bool]:
    """The text with its JSON unwrapped or fenced, and whether an envelope was opened."""
    if "{" not in text and '"' not in text:
        return text, False
    pieces: list[str] = []
    kept_from = position = attempts = 0
    unwrapped = False
    while attempts < _MOST_ATTEMPTS and (found := _LANDMARK.search(text, position)):
        start, position = found.span()
        if not found["json"] and not found[0].startswith(FENCE):
            continue
        attempts += 1
        line = text[text.rfind("\n", 0, start) + 1 : start].lstrip()
        if skip_directives(line) < len(line):
            continue
        read = _read_bare if found["json"] else _read_fenced
        if result := read(text, start, question):
            replacement, position, was_envelope = result
            pieces += text[kept_from:start], replacement
            kept_from = position
            unwrapped |= was_envelope
    return "".join([*pieces, text[kept_from:]]).strip(), unwrapped


def _read_fenced(text: str, start: int, question: str) -> tuple[str, int, bool] | None:
    """A fence among prose is an example; only one that is the whole answer can be an envelope."""
    if not _is_only_directives(text[:start]):
        return None
    brace = text.find("{", start)
    block = read_block(text[start:brace]) if brace > 0 else None
    if not block or block[0].lower() not in ("", "json", "json5", "jsonc"):
        return None
    if block[1].strip(" \n[") not in ("", "json"):
        return None
    # Parsed before looking for the closing fence, because the answer inside may hold fences.
    value, end = _parse(text.removesuffix(FENCE).rstrip(), brace)
    rest = text[end:].lstrip(" \n]").removeprefix(FENCE)
    answer = _answer_in(value, question, is_alone=True)
    if answer is None or not _is_only_directives(rest):
        return None
    return answer, len(text) - len(rest), True


def _read_bare(text: str, start: int, question: str) -> tuple[str, int, bool] | None:
    value, end = _parse(text, start)
    if not value:
        return None
    before, after = text[:start], text[end:]
    is_alone = _is_only_directives(before) and _is_only_directives(after)
    answer = _answer_in(value, question, is_alone=is_alone)
    if answer is not None:
        return ("" if answer.strip() == before.strip() else answer), end, True
    code = text[start:end]
    if not after and not code.endswith(("}", "]")):
        code = code.partition("\n\n")[0]  # broken JSON has no end of its own
    elif not _is_only_directives(after.partition("\n")[0]):
        return None  # the start of a sentence
    return fenced(code, "json"), start + len(code), False


def _parse(text: str, start: int) -> tuple[object, int]:
    """The value at `start` and its end. JSON that is cut off or sloppy runs to the text's end."""
    with suppress(ValueError, RecursionError):
        return _DECODER.raw_decode(text, start)
    source = _CUT_ESCAPE.sub("", text[start:])
    if first_key := _CUT_AFTER_KEY.fullmatch(source):
        return {first_key[1]: None}, len(text)
    opening = _SLOPPY_START.match(source)
    if opening and opening["key"].lower() in _ANSWER_KEYS + _COMMON_KEYS:
        closing = _SLOPPY_END.search(source, opening.end())
        if closing and (opening["key"].lower() in _ANSWER_KEYS or closing[0].endswith("}")):
            body = source[opening.end() : closing.start()]
            body = _ESCAPE.sub(lambda escape: escape[1].replace("n", "\n"), body)
            return {opening["key"]: body}, len(text)
    # The second form is for real line breaks inside the string that was cut off.
    head = opening.end() if opening else 0
    for attempt in (source, source[:head] + source[head:].replace("\n", "\\n")):
        with suppress(ValueError):
            if value := from_json(attempt, allow_partial="trailing-strings"):
                return value, len(text)
    return ({opening["key"]: source[head:]} if opening else None), len(text)


def _answer_in(value: object, question: str, *, is_alone: bool) -> str | None:
    """The words for chat if the value is an envelope, which may hold none. Otherwise None."""
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if not isinstance(value, dict):
        return None
    fields = {key.lower(): field for key, field in value.items()}
    is_plain = fields.keys() <= _ENVELOPE_KEYS
    keys = _ANSWER_KEYS + _COMMON_KEYS if is_plain and is_alone else _ANSWER_KEYS
    key = next((key for key in keys if _words(fields.get(key))), None)
    answer = _words(fields[key]) if key else ""
    if _ASKS_FOR_JSON.search(question):
        # Still an envelope when it wraps the JSON that was asked for, or talk about JSON.
        is_about_json = FENCE in answer or _ASKS_FOR_JSON.search(answer)
        is_wrapper = key in _ANSWER_KEYS and key not in question.lower() and is_about_json
        return answer if is_wrapper else None
    if key:
        return answer if is_alone or is_plain else None
    has_decision = fields.keys() & {*_DECISION_KEYS, *keys, "thought", "thinking", "reasoning"}
    return "" if is_plain and has_decision else None


def _words(field: object) -> str:
    if isinstance(field, dict):
        field = next((field[key] for key in _COMMON_KEYS + _ANSWER_KEYS if key in field), None)
    if isinstance(field, list) and all(isinstance(line, str) for line in field):
        return "\n".join(field)
    if isinstance(field, str | int | float) and not isinstance(field, bool):
        return str(field)
    return ""


def _is_only_directives(text: str) -> bool:
    lines = (line.strip() for line in text.split("\n"))
    return all(skip_directives(line) == len(line) for line in lines)
