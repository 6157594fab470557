"""A file for a small problem and a folder for a large one, found by discovery."""
