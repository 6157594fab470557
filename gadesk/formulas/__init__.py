"""Parses typed formulas and compiles them to programs that the tree evaluator runs."""
