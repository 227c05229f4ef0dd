"""The kinds of run that read or test a room."""
