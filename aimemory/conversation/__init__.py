"""Turns Discord messages into text for the model, less what people withhold."""
