"""The reinforcement-learning agents, and their training."""
