"""What is remembered, and the rules by which it changes. Knows nothing of Discord."""
