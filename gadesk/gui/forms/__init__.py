"""The settings form, its editors, and the dialogs that set up a problem or give its answer."""
