"""What the worker process runs. Its arguments are this package's name and the bot's `sys.path`."""

import faulthandler
import importlib
import os
import pickle
import signal
import sys
from contextlib import suppress
from pathlib import Path
from types import ModuleType

_GRACE_SECONDS = 10
_MOST_MEMORY = 2 << 30


def _register_bare(package: str) -> None:
    """Skips the `__init__` of packages that would import Red, the network and the search index."""
    top = package.removesuffix(".knowledge.documents")
    for inner in ("", ".knowledge.documents", ".memory.sources"):
        module = sys.modules[top + inner] = ModuleType(top + inner)
        module.__path__ = [str(Path(__file__).parents[2].joinpath(*inner.split(".")))]


def _limit_memory() -> None:
    """A small file can unpack into more than the machine has, and any member can attach one."""
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # the bot's own limit is lower
            resource.setrlimit(resource.RLIMIT_AS, (_MOST_MEMORY, _MOST_MEMORY))


def _serve() -> None:
    answers, sys.stdout = sys.stdout.buffer, sys.stderr  # a library may print
    nowhere = os.open(os.devnull, os.O_WRONLY)
    while True:
        try:
            seconds, module, reader, document = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        # Ends this process if the bot has died and so cannot.
        faulthandler.dump_traceback_later(seconds + _GRACE_SECONDS, file=nowhere, exit=True)
        try:
            answer = getattr(importlib.import_module(module), reader)(*document)
        except Exception as error:
            answer = error
        faulthandler.cancel_dump_traceback_later()
        pickle.dump(answer, answers)
        answers.flush()


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the bot, which then ends this
    _limit_memory()
    sys.path[:] = sys.argv[2:]
    _register_bare(sys.argv[1])
    # openpyxl would load another cog's numpy, whose threads reserve more than our limit.
    sys.modules["numpy"] = None  # type: ignore[assignment]
    _serve()
