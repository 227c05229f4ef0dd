"""Tasks and their durations: read from files, or generated."""
