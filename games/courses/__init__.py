"""A term: its students, its rooms and homework, and the gradebook."""
