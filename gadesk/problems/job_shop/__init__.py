"""Job shop scheduling: its files, local search and picture."""
