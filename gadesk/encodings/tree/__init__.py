"""Expression trees: their nodes, growth, evaluation, notation and drawing."""
