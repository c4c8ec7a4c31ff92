"""From a model's raw text to what is posted. Pure text functions, at most linear in cost."""

from .defusing import defuse
from .directives import Reaction
from .reading import Answer, read_answer
from .splitting import split_message

__all__ = ["Answer", "Reaction", "defuse", "read_answer", "split_message"]
