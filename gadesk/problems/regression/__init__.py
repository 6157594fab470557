"""Symbolic regression: fitting constants, simplifying formulas and writing them out."""
