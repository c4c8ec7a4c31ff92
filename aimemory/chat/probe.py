"""Another name for `live_test`."""

from .live_test import run_live_test as probe

__all__ = ["probe"]
