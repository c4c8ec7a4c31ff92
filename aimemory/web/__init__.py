"""The web panel: one more front end over the actions. Only `hosting` loads while it is off."""
