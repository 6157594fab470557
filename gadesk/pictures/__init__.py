"""Pictures as plain data, and what their colours mean."""
