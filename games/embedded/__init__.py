"""Running the whole product from one command, with no other service."""
