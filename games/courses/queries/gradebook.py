"""The gradebook: students by activities. It is worked out when it is read, and never stored."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from django.db.models import Count, Exists, OuterRef, Q
from django.utils import timezone

from games.classroom.models import Answer, LoggedAction, Move, Part, QuestionSet
from games.courses.models import Activity, Adjustment, Attempt, Attendance, Course, Student
from games.courses.queries.game_shares import game_shares
from games.courses.queries.terms import due_time
from server_sim.lessons.questions import Kind

# With "open" and "started" there is still time, so they count for nothing yet.
Status = Literal["open", "started", "done", "late", "missing", "excused"]

_NO_ADJUSTMENT = Adjustment()


class Column(NamedTuple):
    activity: Activity
    quiz_count: int
    # For a class: whether a lesson of it has ended, or it has closed with only questions asked.
    was_held: bool

    @property
    def out_of(self) -> float:
        own = self.activity
        return own.participation_points + own.game_points + own.quiz_points * bool(self.quiz_count)

    def points_for(self, work: "_Work") -> float:
        own = self.activity
        quiz = own.quiz_points * work.right / self.quiz_count if self.quiz_count else 0
        return own.participation_points + quiz + own.game_points * work.game_share


@dataclass(slots=True)
class Cell:
    """`points` is None while it does not count, and `right` until the student has taken part."""

    status: Status
    points: float | None = None
    right: int | None = None
    finished_at: datetime | None = None
    adjustment: Adjustment = _NO_ADJUSTMENT
    is_dropped: bool = False


class Row(NamedTuple):
    student: Student
    cells: list[Cell]
    points: float
    out_of: float

    @property
    def percent(self) -> float | None:
        return round(100 * self.points / self.out_of, 1) if self.out_of else None


class Gradebook(NamedTuple):
    columns: list[Column]
    rows: list[Row]


class _Work(NamedTuple):
    right: int
    game_share: float
    finished_at: datetime | None


_Works = Mapping[tuple[int, int], list[_Work]]


def gradebook(course: Course, only: Student | None = None) -> Gradebook:
    """Students who have left the course are not in it, unless one is asked for."""
    students = [only] if only else list(course.students.filter(has_left=False))
    own = Q(student=only) if only else Q()
    columns, now = columns_of(course), timezone.now()
    works = _works(course, own, [each.activity for each in columns])
    stored = Adjustment.objects.filter(own, activity__course=course)
    adjustments = {(each.activity_id, each.student_id): each for each in stored}
    rows = []
    for student in sorted(students, key=lambda each: each.name.casefold()):
        keys = ((column, (column.activity.pk, student.pk)) for column in columns)
        cells = [
            _cell(column, works.get(key, ()), adjustments.get(key, _NO_ADJUSTMENT), now)
            for column, key in keys
        ]
        rows.append(_with_total(student, columns, cells, course.drop_lowest))
    return Gradebook(columns, rows)


def columns_of(course: Course) -> list[Column]:
    in_course = Q(room__activity__course=course)
    held = set(
        Part.objects.filter(in_course, ended_at__isnull=False).values_list("room", flat=True)
    )
    only_asked = QuestionSet.objects.filter(in_course, room__is_closed=True).exclude(opened_at=None)
    held |= set(only_asked.values_list("room", flat=True))
    # Until a class is held, its quiz is as planned. After that, only what was asked counts.
    counts = Q(opened_at__isnull=False, closed_at__isnull=False) | ~Q(room__in=held)
    asked = QuestionSet.objects.filter(in_course, counts)
    quizzes: Counter[int] = Counter()
    for room_id, contents in asked.order_by().values_list("room", "contents"):
        quizzes[room_id] += sum(each["kind"] == Kind.QUIZ for each in contents["questions"])
    return [
        Column(
            each, quizzes[each.room_id] if each.room_id else each.quiz_count, each.room_id in held
        )
        for each in Activity.listed_in(course)
    ]


def _works(course: Course, own: Q, activities: list[Activity]) -> _Works:
    """By activity and student: each attempt at homework, or their taking part in a class."""
    works = defaultdict(list)
    in_class, at_home = game_shares([each for each in activities if each.game_points])
    attempts = Attempt.objects.filter(own, assignment__course=course).order_by()
    columns = "pk", "assignment", "student", "right_answers", "finished_at"
    for pk, activity, student, right, finished_at in attempts.values_list(*columns):
        works[activity, student].append(_Work(right, at_home.get(pk, 0), finished_at))

    attendances = Attendance.objects.filter(own, activity__course=course)
    # An open quiz is left out, or a student's own row would tell them the right answer.
    marked = Answer.objects.filter(
        player__in=attendances.values("player"),
        is_right=True,
        question_set__closed_at__isnull=False,
    )
    right_answers = dict(marked.values_list("player").annotate(Count("pk")))
    who = Q(player=OuterRef("player"))
    took_part = (
        Exists(Move.objects.filter(who).exclude(source__in=Move.BY_BOTS))
        | Exists(LoggedAction.objects.filter(who, source=Move.Source.PLAYER))
        | Exists(Answer.objects.filter(who))
    )
    present = attendances.filter(took_part).values_list("activity", "student", "player")
    for activity, student, player in present:
        work = _Work(right_answers.get(player, 0), in_class.get(player, 0), None)
        works[activity, student].append(work)
    return works


def _cell(column: Column, works: Iterable[_Work], own: Adjustment, now: datetime) -> Cell:
    if column.activity.room_id is None:
        cell = _best_attempt(column, list(works), due_time(column.activity, own), now)
    elif not column.was_held:
        cell = Cell("open")
    else:
        done = (Cell("done", column.points_for(work), work.right) for work in works)
        cell = next(done, None) or Cell("missing", 0)
    cell.adjustment = own
    if own.is_excused:
        cell.status, cell.points = "excused", None
    elif own.points is not None:
        cell.points = own.points
    elif cell.points:
        cell.points = round(cell.points, 2)
    return cell


def _best_attempt(
    column: Column, works: list[_Work], due_at: datetime | None, now: datetime
) -> Cell:
    assignment, counted = column.activity, []
    for work in works:
        if work.finished_at is None:
            continue
        if due_at is None or work.finished_at <= due_at:
            counted.append(Cell("done", column.points_for(work), work.right, work.finished_at))
        elif assignment.accepts_late_work:
            points = column.points_for(work) * (1 - assignment.late_penalty / 100)
            counted.append(Cell("late", points, work.right, work.finished_at))
    if counted:
        return max(counted, key=lambda each: (each.points, each.status == "done"))
    if due_at and now > due_at:
        return Cell("missing", 0)
    return Cell("started" if works else "open")


def _with_total(student: Student, columns: list[Column], cells: list[Cell], drop: int) -> Row:
    """The lowest shares are dropped, but never a student's last."""
    counted = [
        (cell, cell.points, column.out_of)
        for column, cell in zip(columns, cells, strict=True)
        if cell.points is not None and column.out_of
    ]
    counted.sort(key=lambda each: (each[1] / each[2], -each[2]))
    dropped = max(0, min(drop, len(counted) - 1))
    for cell, _points, _out_of in counted[:dropped]:
        cell.is_dropped = True
    kept = counted[dropped:]
    return Row(student, cells, round(sum(e[1] for e in kept), 2), sum(e[2] for e in kept))
