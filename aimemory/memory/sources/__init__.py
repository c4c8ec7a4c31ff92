"""A workspace's documents, kept as passages apart from its memories."""

from .records import Citation, Difference, Passage, Source, Upload, passage_id, passage_label
from .refusals import SourceRefusal
from .shelf import Sources
from .unstored import UnstoredPassages
from .view import SourceView

__all__ = [
    "Citation",
    "Difference",
    "Passage",
    "Source",
    "SourceRefusal",
    "SourceView",
    "Sources",
    "UnstoredPassages",
    "Upload",
    "passage_id",
    "passage_label",
]
