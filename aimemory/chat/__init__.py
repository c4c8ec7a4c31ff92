"""The way of a message: `hearing` finds a call, `serving` admits it, and `reply` answers it."""
