"""Students joining, being seated, leaving and coming back."""
