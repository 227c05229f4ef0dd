"""Forms only gather what was typed. The services and the schemas judge it."""
