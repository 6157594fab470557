"""The genetic algorithm: recipes, the step from one generation to the next, and runs."""
