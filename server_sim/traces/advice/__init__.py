"""Choosing a rule for a server by replaying its log, and saying why."""
