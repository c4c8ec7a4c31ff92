"""What a source and its passages are."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Passage:
    """A piece of a document that can be read by itself."""

    text: str
    origin: str
    """The name of its file, or the URL of its web page."""
    heading: str = ""
    """The headings above it, outermost first, joined by " > "."""
    page: int | None = None
    """The page on which it begins, counted from 1, in a document that has pages."""
