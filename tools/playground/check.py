"""The playground's first exchange, without a browser."""

from __future__ import annotations

from lab.redlab import Lab, text_of
from simcord import MemberActor

ADD_MEMORY = "!memory add Reports use Seoul time"
QUESTION = "Which time zone do reports use?"
ANSWERED = "I answered."  # in `ai why`, which tells an answer from a line about a failure


async def run_exchange(lab: Lab) -> bool:
    """Print the exchange as it happens, and return whether the model's answer was posted."""
    member = lab.members[0]
    await _say(lab, lab.admin, ADD_MEMORY)
    await _say(lab, member, f"{lab.mention} {QUESTION}")
    why = await lab.say(member, lab.general, "!ai why", expect=1)
    return ANSWERED in text_of(why[0])


async def _say(lab: Lab, who: MemberActor, text: str) -> None:
    bot = lab.bot.user.name
    print(f"\n{who.name}: {text.replace(lab.mention, f'@{bot}')}", flush=True)
    for message in await lab.say(who, lab.general, text, expect=1):
        print(f"{bot}: {text_of(message)}", flush=True)
