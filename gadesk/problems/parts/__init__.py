"""What problems share, or would be too long with: test functions, game rules and drawings."""
