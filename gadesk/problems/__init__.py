"""One file a problem, found by discovery."""
