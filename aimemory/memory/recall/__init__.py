"""Finds the memories that a question needs. Everything here is derived, and can be rebuilt."""

from .batches import BatchRefused
from .index import Found, Index, Match
from .kept_index import KeptIndex
from .offers import Offer, all_fit, select
from .vectors import Vectors

__all__ = [
    "BatchRefused",
    "Found",
    "Index",
    "KeptIndex",
    "Match",
    "Offer",
    "Vectors",
    "all_fit",
    "select",
]
