"""From a transcript, memories and search results to the two messages that the model gets."""

from .building import Material, Prompt, build_prompt, room_for_memories
from .instructions import Instructions

__all__ = ["Instructions", "Material", "Prompt", "build_prompt", "room_for_memories"]
