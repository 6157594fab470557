"""Folding a protein on a lattice, in the HP model."""
