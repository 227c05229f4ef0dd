"""Running the jobs of a log again, under other policies."""
