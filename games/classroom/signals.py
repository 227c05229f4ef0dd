"""What a room tells the course that it belongs to. Each is sent inside the room's transaction."""

from django.dispatch import Signal

# With `room`.
lesson_ended = Signal()
questions_closed = Signal()
room_closed = Signal()
# With `player`, whose `consents` has been set.
consent_given = Signal()
