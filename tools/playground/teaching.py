"""A script that teaches and cites, since the local model is too small for directives."""

from __future__ import annotations

import re
import textwrap
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from lab.provider import FakeProvider, Reply, Request
from lab.redlab import Lab

from .server_setup import Model

LESSON = "remember that I am allergic to peanuts"
_RULES = {
    r"(?:please )?remember(?: that)? (.+)": "[remember {0}]",
    r"correct #?(\d+):? (.+)": "[correct {0} {1}]",
    r"forget #?(\d+)": "[forget {0}]",
}
_PASSAGE = re.compile(r"^\(passage (?P<label>D\d+).*(?P<text>(?:\n  \| .*)+)", re.MULTILINE)
_SIGNED = "-# A script wrote this, not a model."
_HELP = "Tell me `remember that <text>`, `correct <number> <text>` or `forget <number>`."


@asynccontextmanager
async def scripted_model() -> AsyncIterator[Model]:
    async with FakeProvider("script") as script:
        script.respond = _answer
        yield Model(script.url, script.model)


def _answer(request: Request) -> Reply:
    prompt = str(request.json["messages"][-1]["content"])
    question = prompt.rpartition("in your own words: ")[2].strip()
    for pattern, directive in _RULES.items():
        if found := re.fullmatch(pattern, question, re.IGNORECASE):
            return Reply(
                f"Please confirm it below.\n{_SIGNED}\n{directive.format(*found.groups())}"
            )
    if best := _PASSAGE.search(prompt):
        text = textwrap.shorten(best["text"].replace("\n  | ", " "), 300, placeholder="…")
        return Reply(f"The best passage says: {text}\n{_SIGNED}\n[used {best['label']}]")
    memories = [line for line in prompt.splitlines() if line.startswith("(memory ")]
    shown = "\n".join(["The memories in my prompt:", "```", *memories, "```"]) if memories else ""
    return Reply("\n".join(filter(None, [shown, _HELP, _SIGNED])))


async def leave_a_card(lab: Lab) -> None:
    """In a channel of its own, where the card waits for the member's click."""
    channel = lab.guild.create_text_channel("teaching")
    for name in ("read", "write"):
        await lab.say(lab.owner, lab.other, f"!ai channel add {name} <#{channel.id}>", expect=1)
    await lab.say(lab.members[0], channel, f"{lab.mention} {LESSON}", expect=2)
