from games.courses.models.activities import Activity, Adjustment, Attendance
from games.courses.models.courses import Course, Student
from games.courses.models.homework import Attempt, Game, HomeworkAnswer

__all__ = [
    "Activity",
    "Adjustment",
    "Attempt",
    "Attendance",
    "Course",
    "Game",
    "HomeworkAnswer",
    "Student",
]
