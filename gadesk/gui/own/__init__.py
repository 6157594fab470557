"""Bringing your own problem, and taking the answer away."""
