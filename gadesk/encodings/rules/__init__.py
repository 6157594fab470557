"""Rules that classify: their conditions, lists of them as genomes, and their pictures."""
