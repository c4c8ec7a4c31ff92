"""Event streams for the scripted model to answer with."""

import json

from .provider import Reply


def delta(finish_reason=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish_reason}]}


def streamed(*events):
    """A string is sent as it is, and anything else as an event's JSON."""
    body = "".join(e if isinstance(e, str) else f"data: {json.dumps(e)}\n\n" for e in events)
    return Reply(body=body.encode(), headers={"Content-Type": "text/event-stream"})
