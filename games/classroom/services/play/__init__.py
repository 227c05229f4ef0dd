"""Playing a lesson: moves, bots, timers, and going on to the next round."""
