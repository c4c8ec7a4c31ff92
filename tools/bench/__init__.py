"""`make bench`: real Red on an offline Discord, with a model server that answers at once."""
