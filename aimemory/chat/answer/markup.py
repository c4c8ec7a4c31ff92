"""Remove tool calls and chat template tokens that a server let through as text."""

import re

from ...base.code_spans import cut_out, find_outside_code
from ...llm.thinking import is_mentioned

# A tag counts only with a payload after it. Without one it is being talked about.
_TOOL_CALL = re.compile(
    r"<(?P<tag>(?:\w{1,12}[:_])?(?:tool|function)_?(?:call|use|code|response|result)s?"
    r"|(?:[|｜ ]+DSML[|｜ ]+)\w+|grok:render)(?: \w+=\"[^\"\n]{0,80}\"){0,4}>\s*"
    r"(?=\[?\s*\{\s*[\"'}]|<(?:invoke|function|tool_|name|param|arg|result|[|｜ ]+DSML)"
    r"|[\w.-]+\s*(?:<arg_key|</)"
    r"|(?<=[>\n])[\w.-]+[({]).*?(?:</(?P=tag)>|\Z)"
    r"|(?:^|(?<=[.!?] )|(?<=[.!?]))<(?:\w+:)?(?:tool|function)_calls?>\s*[\w.-]*\s*\Z"
    # A result that the model made up may be plain words.
    r"|(?:^|(?<=[.!?>] )|(?<=[.!?>]))<(?P<result>(?:tool|function)_?(?:response|result|output)s?)>"
    r"(?-i:(?= ?[\nA-Z0-9\"]|[a-z])).*?(?:</(?P=result)>|\Z)"
    r"|<(?P<bare>function(?==\w+>\s*[{<])|(?:[|｜ ]+DSML[|｜ ]+)?invoke(?= name=\"))"
    r".*?(?:</(?P=bare)>|\Z)"
    r"|<[|｜]tool[_▁](?P<kind>calls?[_▁](?:section_)?)(?:begin|start)[|｜]>(?! [a-z]+ )"
    r".*?(?:<[|｜]tool[_▁](?P=kind)end[|｜]>|\Z)"
    r"|(?:<\|python_tag\|>(?! )|<\|channel\|>commentary to=|<start_function_call>call:"
    r"|<\|(?:tool_call|function_call|action_start|start_action)\|?>(?=\S|\n)"
    r"|\[TOOL_(?:CALLS?|REQUEST)\]\s*(?:\[?\s*\{|\w+(?:\[ARGS\]|\{))).*",
    re.DOTALL | re.IGNORECASE | re.MULTILINE,
)
_TOKEN = re.compile(
    r"(?:<\|(?:im_start|start|start_header_id)\|>|<start_of_turn>|<[|｜])"
    r"(?P<role>assistant|model|user|system)\b(?:[|｜]>)?"
    r"|<\|channel\|>(?:commentary|final)|<[|｜][\w▁]{3,40}[|｜]>|(?-i:\[/?INST\])"
    r"|<(?:bos|eos|start_of_turn|end_of_turn|turn\|)>|\A<s>(?= ?\[/?INST)",
    re.IGNORECASE,
)
_LAST_TOKEN = re.compile(r"(?:<\|(?:im_end|eot_id|endoftext|end)\|>|<end_of_turn>)\Z")
_GOES_ON = re.compile(",? [a-z]")
# Around words, and not the root of an XML document.
_WRAPPER = re.compile(
    r"<(answer|response|final_answer)>(?! [a-z<]|\s*<\w+[ >])((?:(?!</\1>).)*)(?:</\1>)?", re.DOTALL
)


def strip_markup(text: str) -> str:
    """Keep the model's first turn: it may go on to write both sides of a conversation."""
    if "<" not in text and "[" not in text:
        return text
    last = _LAST_TOKEN.search(text)  # even in a fence that was never closed
    text = text[: last.start()] if last and not is_mentioned(last) else text
    calls = find_outside_code(_TOOL_CALL, text)
    text = cut_out(text, (call.span() for call in calls if not _is_example(call)))
    kept: list[str] = []
    position = 0
    own_turn = True
    for token in find_outside_code(_TOKEN, text):
        if is_mentioned(token):
            continue
        kept.append(text[position : token.start()] if own_turn else "")
        position = token.end()
        if token["role"]:
            if own_turn := not "".join(kept).strip():
                kept.clear()
                own_turn = token["role"].lower() in ("assistant", "model")
            else:
                break
    text = "".join([*kept, text[position:] if own_turn else ""]).strip()
    if "<s>" not in text and not text.endswith(" </s>"):
        text = text.removesuffix("</s>")
    return wrapper[2].strip() if (wrapper := _WRAPPER.fullmatch(text)) else text


def _is_example(call: re.Match[str]) -> bool:
    """Whether a sentence goes on around it."""
    return is_mentioned(call) and bool(_GOES_ON.match(call.string, call.end()))
