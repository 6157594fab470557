"""Many runs, compared: their design, execution, statistics, plots and report."""
