"""Tic-tac-toe: its rules, and strategies for it."""
