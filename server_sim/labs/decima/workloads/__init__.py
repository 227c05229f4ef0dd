"""Jobs as graphs of stages: read from files, or generated."""
