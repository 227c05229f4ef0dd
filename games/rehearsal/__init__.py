"""Playing a room with bots from the outside, as phones would, to measure a server."""
