"""The building blocks that a teacher can edit: servers, actors, policies and lessons."""
