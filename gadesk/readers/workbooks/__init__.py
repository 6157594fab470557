"""Reads the cells, formulas and names of an .xlsx file, and writes cells into a copy of it."""
