"""The game in real time. It follows from its rules, its seed and its log of actions."""
