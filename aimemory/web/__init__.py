"""The web panel: one more front end over the actions. Little of it loads while it is off."""
