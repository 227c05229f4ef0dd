"""A course that is taught and studied through the services."""

from datetime import timedelta
from random import Random

from django.utils import timezone

from games.accounts.models import Visitor
from games.classroom.services.rooms import parts
from games.courses.models import Activity
from games.courses.queries.gradebook import gradebook
from games.courses.queries.terms import Terms
from games.courses.roster_files import read_roster
from games.courses.services import assignments, attending, courses, homework, roster
from tests.support.classroom import Class

ROSTER = (
    "name,student id,email\n"
    "Ada Lovelace,s1,ada@example.org\n"
    "Bo Berg,s2,bo@example.org\n"
    "Cy Young,s3,cy@example.org\n"
)
RIGHT, WRONG = 0, 1
QUIZ = {"kind": "quiz", "text": "Q", "options": ["yes", "no"], "right": 1, "explanation": "Because"}
REFLECTION = {"kind": "reflection", "text": "Why?"}
CONSENT = {"kind": "consent", "text": "May we?"}


def asking(*questions):
    return {"questions": questions}


def playing(lesson="no-punishment", roles=("A",), rounds=2, **more):
    return {"lesson": lesson, "roles": roles, "rounds": rounds, **more}


def browser_of(student):
    return Visitor(f"browser {student.pk}")


class InRoom(Class):
    """Plays in a room that has been made already."""

    def __init__(self, room, time):
        self.room, self.time, self.reads_at_once = room, time, True
        self.players = list(room.players.all())
        self.connected = {player.pk for player in self.players}


class Term:
    def __init__(self, new_class, teacher, time, **settings):
        self._new_class, self.time = new_class, time
        self.teacher = Visitor("teacher", teacher.pk)
        given = {"title": "Commons", "time_zone": "Europe/Copenhagen"} | settings
        self.course = courses.create(self.teacher, courses.CourseSettings.parse(given))
        self.ada, self.bo, self.cy = self.import_roster(ROSTER).added

    def import_roster(self, text):
        return roster.import_entries(self.course, read_roster(text.encode()))

    def assign(self, *steps, **settings):
        """Unless told otherwise, it is two quiz questions that are due in a day."""
        usual = {"title": "Homework", "due_at": timezone.now() + timedelta(days=1)}
        steps = steps or [asking(QUIZ, QUIZ)]
        spec = assignments.AssignmentSpec.parse(usual | {"steps": steps} | settings)
        return assignments.save(Activity(course=self.course), spec, self.teacher)

    def adjust(self, activity, student, **spec):
        assignments.adjust(activity, student, assignments.AdjustmentSpec.parse(spec))

    def open_game(self, assignment, student, *, with_classmates=False):
        place = homework.start(assignment, student).tasks_done
        room = homework.open_game(
            assignment, student, place, browser_of(student), with_classmates=with_classmates
        )
        return InRoom(room, self.time)

    def do(self, assignment, student, *choices, text="My reason"):
        """A whole attempt. It plays at random, and picks the first option once `choices` end."""
        attempt, choices = homework.start(assignment, student), list(choices)
        for place, task in list(enumerate(assignment.plan.tasks))[attempt.tasks_done :]:
            if task.chapter:
                homework.finish_chapter(assignment, student, place)
            elif task.game:
                self.open_game(assignment, student).play_out(Random(student.pk))
            for number in range(len(task.asked.questions) if task.asked else 0):
                choice = choices.pop(0) if choices else 0
                homework.answer(assignment, student, place, number, choice, text)
        return Terms.of(assignment, student).attempts[-1]

    def hold_class(self, *students, start=True, **options):
        room = self._new_class(0, start=False, **{"rounds": 2} | options).room
        activity = courses.add_room(self.course, room)
        for student in students:
            attending.attend(activity, student, browser_of(student), student.name)
        if start:
            parts.start(room.pk)
        lecture = InRoom(room, self.time)
        lecture.activity = activity
        return lecture

    def row(self, student):
        self.course.refresh_from_db()
        return next(each for each in gradebook(self.course).rows if each.student == student)

    def grades(self, student):
        return [(cell.status, cell.points) for cell in self.row(student).cells]
