"""Ways to better a child with knowledge of the problem."""
