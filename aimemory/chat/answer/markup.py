"""Remove tool calls and chat template tokens that a server let through as text."""

import re

from ...base.code_spans import cut_outside_code, find_outside_code
from ...llm.thinking import is_mentioned

# A tag counts only with a payload after it. Without one it is being talked about.
_TOOL_CALL = re.compile(
    r"<(?P<tag>(?:\w+:)?(?:tool_?calls?|tool_use|function_calls?)|(?:[|｜ ]+DSML[|｜ ]+)\w+)>\s*"
    r"(?=\[?\s*\{\s*[\"'}]|<(?:invoke|function|tool_|name|[|｜ ]+DSML)|[\w.-]+\s*(?:<arg_key|</)"
    r"|(?<=[>\n])[\w.-]+[({]).*?(?:</(?P=tag)>|\Z)"
    r"|(?:^|(?<=[.!?] )|(?<=[.!?]))<(?:\w+:)?(?:tool|function)_calls?>\s*[\w.-]*\s*\Z"
    r"|<(?P<bare>function(?==\w+>\s*[{<])|(?:[|｜ ]+DSML[|｜ ]+)?invoke(?= name=\"))"
    r".*?(?:</(?P=bare)>|\Z)"
    r"|<[|｜]tool[_▁](?P<kind>calls?[_▁](?:section_)?)(?:begin|start)[|｜]>(?! [a-z]+ )"
    r".*?(?:<[|｜]tool[_▁](?P=kind)end[|｜]>|\Z)"
    r"|(?:<\|python_tag\|>(?! )|<\|tool_call\|?>(?! )|<\|channel\|>commentary to="
    r"|\[TOOL_(?:CALLS?|REQUEST)\]\s*(?:\[?\s*\{|\w+(?:\[ARGS\]|\{))).*",
    re.DOTALL | re.IGNORECASE | re.MULTILINE,
)
_TOKEN = re.compile(
    r"(?:<\|(?:im_start|start|start_header_id)\|>|<start_of_turn>|<[|｜])"
    r"(?P<role>assistant|model|user|system)\b(?:[|｜]>)?"
    r"|<[|｜][\w▁]{3,40}[|｜]>|<(?:bos|eos|start_of_turn|end_of_turn)>|(?-i:\[/?INST\])"
    r"|\A<s>(?= ?\[/?INST)",
    re.IGNORECASE,
)
_LAST_TOKEN = re.compile(r"(?:<\|(?:im_end|eot_id|endoftext|end)\|>|<end_of_turn>)\Z")
_WRAPPER = re.compile(r"<(answer|response|final_answer)>(?! [a-z<])(.*?)(?:</\1>)?", re.DOTALL)


def strip_markup(text: str) -> str:
    """Keep the model's first turn: it may go on to write both sides of a conversation."""
    if "<" not in text and "[" not in text:
        return text
    last = _LAST_TOKEN.search(text)  # even in a fence that was never closed
    text = text[: last.start()] if last and not is_mentioned(last) else text
    text = cut_outside_code(_TOOL_CALL, text)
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
