"""What rooms and runs have in common once they are kept: notes, search, exports, imports."""
