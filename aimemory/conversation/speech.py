"""Another name for `message_kinds`."""

from .message_kinds import as_message, said_in

__all__ = ["as_message", "said_in"]
