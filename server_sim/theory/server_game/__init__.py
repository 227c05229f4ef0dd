"""A simulated server as a game, and which policy is best when its users are selfish."""
