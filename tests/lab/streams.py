"""Event streams for the scripted model to answer with."""

import asyncio
import json

from .provider import Reply


def delta(finish_reason=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish_reason}]}


def _encoded(events):
    return "".join(
        e if isinstance(e, str) else f"data: {json.dumps(e)}\n\n" for e in events
    ).encode()


def streamed(*events):
    """A string is sent as it is, and anything else as an event's JSON."""
    return Reply(body=_encoded(events), headers={"Content-Type": "text/event-stream"})


class Writer:
    """A stream that the test writes piece by piece. Script its `reply`."""

    def __init__(self, *pieces):
        self._queue = asyncio.Queue()
        self.reply = Reply(body=self._flow(), headers={"Content-Type": "text/event-stream"})
        self.write(*pieces)

    def write(self, *pieces):
        self._queue.put_nowait(_encoded(delta(content=each) for each in pieces))

    def finish(self, *pieces):
        self.write(*pieces)
        self.hang_up(delta("stop"), "data: [DONE]\n\n")

    def hang_up(self, *events):
        self._queue.put_nowait(_encoded(events))
        self._queue.put_nowait(None)

    async def _flow(self):
        yield b": waiting\n\n"
        while (data := await self._queue.get()) is not None:
            if data:
                yield data
