"""The ways to write a solution as a row of genes."""
