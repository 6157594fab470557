"""Running an outside program as a fitness: its command, its processes and its output."""
