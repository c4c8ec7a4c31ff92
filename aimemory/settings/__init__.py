"""Each setting, declared once, and where its value is kept."""
