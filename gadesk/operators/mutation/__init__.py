"""Ways to change a child at random."""
