"""Turns a typed error into a sentence.

To word a new refusal, put `@explain.register(TheRefusal)` on a function in any module here.
"""

from __future__ import annotations

import importlib
import pkgutil

from ..base.errors import Refusal
from ..base.reasons import Declined, NotAllowed
from ..memory.transfer import BadFile
from ..usage.ledger import CapReached
from . import files, gates, memories
from .explaining import explain as explain

explain.register(Declined, gates.explain_declined)
explain.register(NotAllowed, gates.explain_not_allowed)
explain.register(CapReached, gates.explain_cap)
explain.register(BadFile, files.explain_file)
explain.register(Refusal, memories.explain_memory)

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")
