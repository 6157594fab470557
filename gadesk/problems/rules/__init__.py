"""Classifying the rows of a table by a list of rules."""
