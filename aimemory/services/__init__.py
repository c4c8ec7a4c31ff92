"""Outside services: the model endpoint, web search and prices. Knows nothing of Discord."""
