"""The title, note, tags and search text that rooms and runs both have."""
