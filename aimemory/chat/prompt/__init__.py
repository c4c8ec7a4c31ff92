"""From a transcript, memories and search results to the two messages that the model gets."""

from .building import Material, Prompt, build_prompt, room_for_memories
from .instructions import Instructions
from .memories import RecalledMemory, details_of

__all__ = [
    "Instructions",
    "Material",
    "Prompt",
    "RecalledMemory",
    "build_prompt",
    "details_of",
    "room_for_memories",
]
