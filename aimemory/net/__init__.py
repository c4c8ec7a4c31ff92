"""The way out to the network: guarded HTTP, and web search. Knows nothing of Discord."""
