"""What students did all term, in class and in homework, as tables."""

from collections.abc import Callable, Iterator, Mapping

from django.db.models import QuerySet

from games.accounts.models import digest_of
from games.classroom.exports import answers, live_games, predictions, research, rounds
from games.classroom.models import Answer, Message, Room
from games.courses.models import Attendance, Course, Game, HomeworkAnswer, Student
from games.exports.tables import ExportTable

_WHERE = {
    "activity": "The title of the class or the assignment",
    "attempt": "The student's attempt at the homework, from 1; empty in class",
    "task": "The place of the game or the questions in the assignment, from 1; empty in class",
}
_WHO = {
    "player_id": "The student's number in this course, the same in every table; empty for a bot",
    "nickname": "The student's name on the roster",
}

_RowsOf = Callable[
    [QuerySet[Room], Mapping[int, tuple[int, str]]], Iterator[tuple[int, list[object]]]
]


def numbers_in(course: Course) -> dict[int, int]:
    """By id. They do not follow the roster, whose order would give the names away."""
    ids = course.students.values_list("pk", flat=True)
    shuffled = sorted(ids, key=lambda pk: digest_of(f"{course.code} {course.uid} {pk}"))
    return {pk: number for number, pk in enumerate(shuffled, start=1)}


def for_research(course: Course) -> dict[str, ExportTable]:
    declined = research.not_consenting(dict(course.students.values_list("pk", "consents")))
    return research.without((), tables(course, course.students.exclude(pk__in=declined)))


def tables(course: Course, students: QuerySet[Student]) -> dict[str, ExportTable]:
    """With these students' rows, and those of the bots that they played against at home."""
    numbers = numbers_in(course)
    people = {pk: (numbers[pk], name) for pk, name in students.values_list("pk", "name")}
    in_class = Attendance.objects.filter(student__in=students)
    at_home = Game.objects.filter(attempt__student__in=students)
    titles = {each.pk: str(each) for each in course.activities.select_related("room")}
    players: dict[int, tuple[int, str]] = {}
    places: dict[int, tuple[str, int | None, int | None]] = {}
    for player, student, room, activity in in_class.values_list(
        "player", "student", "activity__room", "activity"
    ):
        players[player], places[room] = people[student], (titles[activity], None, None)
    for player, room, task, student, activity, attempt in at_home.values_list(
        "player", "room", "task", "attempt__student", "attempt__assignment", "attempt__number"
    ):
        players[player], places[room] = people[student], (titles[activity], attempt, task + 1)
    rooms = course.all_rooms().exclude(
        game__attempt__student__in=course.students.exclude(pk__in=students)
    )

    def table(columns: Mapping[str, str], rows_of: _RowsOf) -> ExportTable:
        who, made_by = (
            list(columns).index(k) if k in columns else None for k in ("player_id", "made_by")
        )

        def rows() -> Iterator[list[object]]:
            for room_id, row in rows_of(rooms, players):
                is_a_bots = made_by is not None and row[made_by] == "bot"
                if room_id in places and (is_a_bots or row[who or 0] is not None):
                    yield [*places[room_id], *row]

        return ExportTable(_WHERE | dict(columns) | _WHO, rows)

    def answered() -> Iterator[list[object]]:
        given = Answer.objects.filter(player__attendance__in=in_class).order_by("pk")
        for each in given.prefetch_related("question_set").iterator(2000):
            question = each.question_set.asked.questions[each.question]
            where = places[each.question_set.room_id]
            yield [*where, *players[each.player_id], *answers.cells_of(question, each)]
        for assignment in course.activities.filter(room=None):
            own = HomeworkAnswer.objects.filter(
                attempt__assignment=assignment, attempt__student__in=students
            )
            for one in own.select_related("attempt").order_by("pk").iterator(2000):
                asked, attempt = assignment.plan.tasks[one.task].asked, one.attempt
                assert asked is not None
                cells = answers.cells_of(asked.questions[one.question], one)
                yield [
                    assignment.title,
                    attempt.number,
                    one.task + 1,
                    *people[attempt.student_id],
                    *cells,
                ]

    def chat() -> Iterator[list[object]]:
        sent = Message.objects.filter(player__attendance__in=in_class)
        for room, player, *said in sent.values_list("group__room", "player", "sent_at", "text"):
            yield [*places[room], *players[player], *said]

    return {
        "moves": table(rounds.COLUMNS, rounds.rows_of),
        "predictions": table(predictions.PREDICTIONS, predictions.rows_of),
        "deeds": table(live_games.ACTIONS, live_games.rows_of),
        "answers": ExportTable(_WHERE | _WHO | answers.ABOUT_AN_ANSWER, answered),
        "chat": ExportTable(_WHERE | _WHO | {"sent_at": "In UTC", "text": "The message"}, chat),
    }
