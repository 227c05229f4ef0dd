"""Games in which everyone moves once and at the same time."""
