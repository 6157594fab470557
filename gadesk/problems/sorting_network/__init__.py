"""Sorting networks, on all inputs or against parasites."""
