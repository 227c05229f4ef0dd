"""A course as files."""
