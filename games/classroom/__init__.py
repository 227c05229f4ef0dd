"""Rooms being played, and their history."""
