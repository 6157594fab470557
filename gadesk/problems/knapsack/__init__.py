"""The knapsack: its files, repair operators and picture."""
