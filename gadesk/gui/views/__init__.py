"""One file a view, found by discovery."""
