"""A user's own operators and measures: finding their code, calling it, and logging what it returns."""
