"""The screens of `memory`."""
