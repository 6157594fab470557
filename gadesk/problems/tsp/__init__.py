"""The travelling salesman: its files, distances, specialist operators and picture."""
