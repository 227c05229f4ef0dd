"""The game as pure functions: rules, draws and choices go in, and scores come out."""
