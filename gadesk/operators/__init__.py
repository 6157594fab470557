"""The stages of a generation. Each operator works on a whole batch and is found by discovery."""
