"""What the worker process runs. Its arguments are this package's name and the bot's `sys.path`."""

import faulthandler
import importlib
import os
import pickle
import signal
import sys
from pathlib import Path
from types import ModuleType

_GRACE_SECONDS = 10


def _register_bare(package: str) -> None:
    """Skips the `__init__` of packages that would import Red, the network and the search index."""
    top = package.removesuffix(".knowledge.documents")
    for inner in ("", ".knowledge.documents", ".memory.sources"):
        module = sys.modules[top + inner] = ModuleType(top + inner)
        module.__path__ = [str(Path(__file__).parents[2].joinpath(*inner.split(".")))]


def _serve(package: str) -> None:
    answers, sys.stdout = sys.stdout.buffer, sys.stderr  # a library may print
    read_document = importlib.import_module(f"{package}.formats").read_document
    nowhere = os.open(os.devnull, os.O_WRONLY)
    while True:
        try:
            seconds, document = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        # Ends this process if the bot has died and so cannot.
        faulthandler.dump_traceback_later(seconds + _GRACE_SECONDS, file=nowhere, exit=True)
        try:
            answer = read_document(*document)
        except Exception as error:
            answer = error
        faulthandler.cancel_dump_traceback_later()
        pickle.dump(answer, answers)
        answers.flush()


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the bot, which then ends this
    sys.path[:] = sys.argv[2:]
    _register_bare(sys.argv[1])
    _serve(sys.argv[1])
