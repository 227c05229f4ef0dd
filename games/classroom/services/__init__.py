"""Everything that changes a room. These functions own the transactions."""
