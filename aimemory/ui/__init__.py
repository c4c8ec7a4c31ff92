"""Panels, cards and forms: what a command or a click shows in Discord."""
