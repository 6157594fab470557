"""The repeated prisoner's dilemma."""
