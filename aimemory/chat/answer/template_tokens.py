"""Remove the chat template's own tokens, which a badly set-up server lets through."""

import re

from .markdown import cut_outside_code, find_outside_code

_TOKEN = re.compile(
    r"(?:<\|(?:im_start|start|start_header_id)\|>|<start_of_turn>|<[|｜])"
    r"(?P<role>assistant|model|user|system)\b(?:[|｜]>)?"
    r"|<[|｜][\w▁]{1,40}[|｜]>|</?(?:s|bos|eos|pad|unk|start_of_turn|end_of_turn)>"
    r"|</?(?:answer|response|final_answer)>|(?-i:\[/?INST\])|<</?SYS>>",
    re.IGNORECASE,
)
# No tool is on offer, but a model that was trained on tools may call one all the same.
# Without a payload the token is only being talked about.
_TOOL_CALL = re.compile(
    r"<(?P<tag>tool_call|function_call)>\s*(?=\{\s*[\"']|<function|\Z).*?(?:</(?P=tag)>|\Z)"
    r"|\[TOOL_CALLS\] ?(?:\[\s*\{|\w+(?:\[ARGS\]|\{)).*",
    re.DOTALL,
)
_END_TOKENS = ("<|im_end|>", "<|eot_id|>", "<|endoftext|>", "<|end|>", "<end_of_turn>")


def strip_template_tokens(text: str) -> str:
    """Keep the model's first turn: it may go on to write both sides of a conversation."""
    if "<" not in text and "INST]" not in text and "CALLS]" not in text:
        return text
    text = cut_outside_code(_TOOL_CALL, text)
    for end_token in _END_TOKENS:  # even in a fence that was never closed
        text = text.removesuffix(end_token)
    kept: list[str] = []
    position = 0
    own_turn = True
    for token in find_outside_code(_TOKEN, text):
        if own_turn:
            kept.append(text[position : token.start()])
        position = token.end()
        if token["role"]:
            if turn := "".join(kept).strip():
                return turn
            kept.clear()
            own_turn = token["role"].lower() in ("assistant", "model")
    if own_turn:
        kept.append(text[position:])
    return "".join(kept).strip()
