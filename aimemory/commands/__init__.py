"""The commands: thin, each handing over to an action or a screen in `ui`."""
