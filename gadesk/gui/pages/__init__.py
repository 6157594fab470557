"""The Desk, Inside and Experiments pages, and the docks that hold their views."""
