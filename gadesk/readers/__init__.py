"""Parsers for the files that people bring."""
