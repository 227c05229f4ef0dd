"""What a teacher does with a room, from creating it to deleting it."""
