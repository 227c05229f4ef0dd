"""What a worker does for a course."""
