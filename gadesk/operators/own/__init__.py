"""Operators that call a user's own functions."""
