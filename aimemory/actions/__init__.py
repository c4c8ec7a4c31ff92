"""What a person can do. Each action checks its own permission, and returns data."""
