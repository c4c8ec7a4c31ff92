"""A workspace's documents, kept as passages apart from its memories."""
