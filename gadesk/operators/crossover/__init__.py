"""Ways to mix two parents."""
