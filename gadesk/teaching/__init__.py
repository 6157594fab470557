"""Explains runs from their records: who came from whom, schemata, hints and the worksheet."""
