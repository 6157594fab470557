"""A file for each search method, found by discovery, and the wrappers that work with any of them."""
