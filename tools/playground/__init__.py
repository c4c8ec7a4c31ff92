"""A real Red with this cog, on an offline Discord in the browser. Start it with `make run`."""
