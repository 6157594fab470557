"""Ways to decide who lives on."""
