"""What is evaluated and how: tasks, scores, evaluators, the score log, and users' code."""
