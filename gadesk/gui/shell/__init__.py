"""The main window with its toolbar, menus, files and status line."""
