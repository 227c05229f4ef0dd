"""One simulated server: who gets which cores, and what memory does to them."""
