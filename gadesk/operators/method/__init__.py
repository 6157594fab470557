"""The genetic algorithm itself, and the simpler searches against which it is measured."""
