"""Real Red on an offline Discord, and scripted servers, for tests, tools and benchmarks."""
