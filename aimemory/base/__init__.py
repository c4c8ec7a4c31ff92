"""Small things that every other part uses: errors, the clock, tasks, text and tokens."""
