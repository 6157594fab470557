"""Session files, recipe files and CSV output."""
