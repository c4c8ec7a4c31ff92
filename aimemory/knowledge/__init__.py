"""What a reply is offered from memory, and what can be learned from a conversation."""
