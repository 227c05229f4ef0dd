"""What browsers are sent over their sockets, and when."""
