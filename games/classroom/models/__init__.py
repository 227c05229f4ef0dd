from games.classroom.models.documents import Occupants, Penalties, Plans, Predictions
from games.classroom.models.groups import (
    NO_ROUND,
    Deadline,
    Group,
    Heartbeat,
    Message,
    Move,
    Round,
    Seat,
)
from games.classroom.models.live import WHOLE_CLASS, Clock, LoggedAction
from games.classroom.models.questions import Answer, BaseAnswer, QuestionSet
from games.classroom.models.rooms import (
    MISSED_WHEN_AWAY,
    OFFLINE_AFTER,
    Part,
    Player,
    Probe,
    Rehearsal,
    Room,
)

__all__ = [
    "MISSED_WHEN_AWAY",
    "NO_ROUND",
    "OFFLINE_AFTER",
    "WHOLE_CLASS",
    "Answer",
    "BaseAnswer",
    "Clock",
    "Deadline",
    "Group",
    "Heartbeat",
    "LoggedAction",
    "Message",
    "Move",
    "Occupants",
    "Part",
    "Penalties",
    "Plans",
    "Player",
    "Predictions",
    "Probe",
    "QuestionSet",
    "Rehearsal",
    "Room",
    "Round",
    "Seat",
]
