"""A user's Python function as the fitness. What workers import from here loads neither numba nor pydantic."""
