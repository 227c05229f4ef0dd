"""Asking a class questions between its lessons."""
