"""Fitting the parameters of a typed model to a table."""
