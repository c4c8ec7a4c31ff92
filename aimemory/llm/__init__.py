"""Calls to a model server: requests, completions, streams and prices. No Discord."""
