"""Panels, cards and forms, and the actions that they share with the commands."""
