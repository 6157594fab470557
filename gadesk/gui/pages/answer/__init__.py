"""The answer to a problem of the user's own, as the desk shows it."""
