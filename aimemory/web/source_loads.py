"""Reading a source can take minutes, so it goes on after its request has been answered."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from aiohttp import web

from ..actions.sources import Loaded, Progress
from ..base.errors import Refusal
from ..base.i18n import _
from ..base.reasons import Declined, Reason
from ..memory.sources.refusals import AlreadyLoading
from ..settings.sign_ins import SignIn
from ..wording import explain
from ..wording.sources import describe_loading
from .forms import PostedFile
from .memory_parts import warn_if_unread
from .visit import Visit

_PATIENCE_SECONDS = 2
_Work = Callable[[Progress], Awaitable[Loaded]]


class ArrivedFile:
    """An upload, as the actions take a file."""

    def __init__(self, upload: PostedFile) -> None:
        self.filename, self.size, self._data = upload.name, len(upload.data), upload.data

    async def read(self) -> bytes:
        return self._data


@dataclass
class SourceLoad:
    """How many files or pages have been read, and how many are known of."""

    task: asyncio.Task[Refusal | None] = field(init=False)
    done: int = 0
    known: int = 0
    is_awaited: bool = True  # by its request, which can show the form again

    async def tell(self, done: int, known: int) -> None:
        self.done, self.known = done, known


_loads: WeakKeyDictionary[SignIn, SourceLoad] = WeakKeyDictionary()


def running(visit: Visit) -> SourceLoad | None:
    return _loads.get(visit.session)


async def start(visit: Visit, work: _Work) -> web.Response:
    """Its report stands on the first page that the person opens after it has ended."""
    if running(visit):
        raise AlreadyLoading
    session = visit.session
    load = _loads[session] = SourceLoad()
    load.task = visit.core.tasks.spawn(_run(visit, work, load))
    load.task.add_done_callback(lambda _task: _loads.pop(session, None))
    try:
        await asyncio.wait([load.task], timeout=_PATIENCE_SECONDS)
    finally:
        load.is_awaited = False
    if load.task.done() and not load.task.cancelled() and (refusal := load.task.result()):
        raise refusal
    return visit.redirect("/sources/reading")


async def stop(visit: Visit) -> None:
    if load := running(visit):
        load.task.cancel()
        await asyncio.wait([load.task])
        visit.notify(_("Stopped reading. The list shows what is stored."), "info")


async def _run(visit: Visit, work: _Work, load: SourceLoad) -> Refusal | None:
    try:
        loaded = await work(load.tell)
    except Refusal as refusal:
        if not load.is_awaited:
            visit.notify(explain(refusal), "error")
        return refusal
    except Exception:
        visit.notify(explain(Declined(Reason.UNEXPECTED)), "error")
        raise
    report = "\n".join(describe_loading(loaded.stored, loaded.failed, loaded.skipped))
    left_out = loaded.failed or loaded.skipped
    visit.notify(report, "error" if not loaded.stored else "warn" if left_out else "ok")
    if any(each.is_new for each in loaded.stored):
        await warn_if_unread(visit)
    return None
