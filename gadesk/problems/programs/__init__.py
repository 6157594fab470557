"""Problems whose answer is a program: a tree of Boolean functions, or of an ant's actions."""
