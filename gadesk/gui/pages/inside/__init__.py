"""The Inside page: its tabs and their controls."""
