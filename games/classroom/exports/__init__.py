"""A room as tables and as a JSON archive, and back from that archive."""
