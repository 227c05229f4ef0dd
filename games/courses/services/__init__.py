"""Everything that changes a course."""
