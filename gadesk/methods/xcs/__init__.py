"""The classifier system XCS."""
