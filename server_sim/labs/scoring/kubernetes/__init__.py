"""Reading a real cluster, and writing its scheduler configuration."""
