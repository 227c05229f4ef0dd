"""The pages of a course, for its teachers and for its students."""
