"""Runs in the stock environment: a real Red whose owner types what arrives on standard input.

Each input line is a JSON list: the text to type, a pattern, the paths of files to attach, and
whether to click the answer's button. The answer line is a JSON string, all that the bot said until
the pattern matched.
"""

import asyncio
import json
import logging
import re
import sys
from contextlib import suppress
from pathlib import Path

from lab.redlab import Lab, red_lab, text_of

PATIENCE_SECONDS = 240  # pip, on a busy machine


async def exchange(lab: Lab, text: str, pattern: str, paths: list[str], click: bool) -> str:
    files = [(path.name, path.read_bytes()) for path in map(Path, paths)]
    typed = await lab.owner.send(lab.general, text.replace("@bot", lab.mention), attachments=files)
    if click:
        await lab.until(lambda: lab.sent_after(typed.id))
        (offer,) = lab.sent_after(typed.id)
        await lab.owner.click(offer, custom_id=offer.components[0].children[0].custom_id)

    def said() -> str:
        return "\n".join(map(text_of, lab.sent_after(typed.id)))

    with suppress(TimeoutError):
        await lab.until(lambda: re.search(pattern, said()))
    return said()


async def main(data_dir: Path) -> None:
    async with red_lab(data_dir, realtime=True, settle_timeout=PATIENCE_SECONDS) as lab:
        while line := await asyncio.to_thread(sys.stdin.readline):
            print(json.dumps(await exchange(lab, *json.loads(line))), flush=True)


if __name__ == "__main__":
    logging.basicConfig(level=logging.WARNING)
    asyncio.run(main(Path(sys.argv[1])))
