"""Turns a typed error into a sentence.

To word a new refusal, put `@explain.register(TheRefusal)` on a function in any module here.
"""

from __future__ import annotations

import importlib
import pkgutil

from .explaining import explain as explain

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")
