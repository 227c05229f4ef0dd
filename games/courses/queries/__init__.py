"""Reading a course."""
