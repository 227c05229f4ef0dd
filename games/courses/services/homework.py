"""A student doing an assignment, a task at a time."""

from random import Random
from uuid import UUID

from django.db import transaction
from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext

from games.accounts.models import Visitor
from games.catalog.sequences import Arrangement
from games.classroom.lesson_cache import PartSetup
from games.classroom.models import LoggedAction, Move, Player, Room
from games.classroom.services.locking import lock_room
from games.classroom.services.questions.answering import checked
from games.classroom.services.rooms import creating
from games.classroom.services.rooms.deleting import release_browsers
from games.classroom.services.students import joining
from games.core import sql
from games.courses.homework_plans import GameTask, Task
from games.courses.models import Activity, Attempt, Course, Game, HomeworkAnswer, Student
from games.courses.queries.recordings import recordings_for
from games.courses.queries.terms import Terms
from games.courses.services import consent
from server_sim.errors import RefusedError
from server_sim.i18n import phrase as _
from server_sim.lessons import Lesson
from server_sim.lessons.questions import Kind, Question
from server_sim.lessons.questions.question import AGREES


def assignment_with_id(uid: UUID) -> Activity | None:
    """With no queryset, as in the other steps that hundreds of students take at once."""
    for found in sql.select(Activity, uid=uid.hex):
        found.course = sql.get(Course, found.course_id)
        if not (found.room_id or found.course.is_hidden):
            return found
    return None


def answers_in(attempt: Attempt, place: int | None = None) -> list[HomeworkAnswer]:
    """In the order that they were given."""
    given = sql.select(HomeworkAnswer, attempt_id=attempt.pk)
    return [each for each in given if place in (None, each.task)]


@transaction.atomic
def start(assignment: Activity, student: Student) -> Attempt:
    """A second tap finds the attempt that the first one started."""
    terms = _locked(assignment, student)
    if attempt := terms.under_way:
        return attempt
    if not terms.may_start:
        raise _why_not(terms)
    return assignment.attempts.create(student=student, number=len(terms.attempts) + 1)


@transaction.atomic
def finish_chapter(assignment: Activity, student: Student, place: int) -> None:
    attempt, task = _at(_locked(assignment, student), place)
    if task and task.chapter:
        advance(attempt.pk, assignment, place)


@transaction.atomic
def answer(
    assignment: Activity, student: Student, place: int, number: int, choice: int | None, typed: str
) -> None:
    """Questions are answered in order, and the first answer stands."""
    attempt, task = _at(_locked(assignment, student), place)
    if not (task and task.asked) or number != len(answers_in(attempt, place)):
        return
    question = task.asked.questions[number]
    columns = checked(question, choice, typed)
    given = sql.insert(HomeworkAnswer(attempt=attempt, task=place, question=number, **columns))
    if given.is_right:
        Attempt.objects.filter(pk=attempt.pk).update(right_answers=F("right_answers") + 1)
    if question.kind == Kind.CONSENT:
        consent.record(student, choice == AGREES)
    if number + 1 == len(task.asked.questions):
        advance(attempt.pk, assignment, place)


def open_game(
    assignment: Activity, student: Student, place: int, browser: Visitor, *, with_classmates: bool
) -> Room | None:
    """Begins the game, or brings it to this browser. None if the attempt has moved on."""
    attempt, task = _at(Terms.of(assignment, student), place)
    if not (task and task.game):
        return None
    game = game_at(attempt, place)
    if game and is_void(game):
        with transaction.atomic():
            release_browsers(Player.objects.filter(game=game))
            Room.objects.filter(game=game).update(is_hidden=True)
            Game.objects.filter(pk=game.pk).delete()
        game = None
    if game is None:
        return _begin_game(attempt, place, task.game, browser, with_classmates)
    with transaction.atomic():
        room = lock_room(game.room_id)
        joining.move_to_browser(game.player, browser.token)
    return room


def game_at(attempt: Attempt, place: int) -> Game | None:
    return attempt.games.filter(task=place).select_related("room", "player").first()


def was_played(game: Game) -> bool:
    """A game in real time runs to its end by itself, also if its student does nothing."""
    own = {"player": game.player_id, "source": Move.Source.PLAYER}
    return not game.room.current_part().setup.live or LoggedAction.objects.filter(**own).exists()


def is_void(game: Game) -> bool:
    """It has ended without counting, and is to be played again."""
    return game.room.status == Room.Status.ENDED and not was_played(game)


def treatment_for(student: Student, task: GameTask) -> tuple[int, Lesson]:
    at = Random(f"{task.number} {student.pk}").randrange(len(task.lessons))
    return at + 1, task.lessons[at]


def advance(attempt_id: int, assignment: Activity, place: int) -> None:
    """Marks the task at `place` as done, unless that has happened already."""
    is_last = place + 1 == assignment.task_count
    finished = {"finished_at": timezone.now()} if is_last else {}
    Attempt.objects.filter(pk=attempt_id, tasks_done=place).update(tasks_done=place + 1, **finished)
    if is_last:
        Course.mark_grades_changed(assignment.course_id)


def may_reveal(terms: Terms, attempt: Attempt, question: Question) -> bool:
    """Whether the right answer may leave the server, once the student has answered."""
    if question.kind == Kind.PREDICTION:
        return attempt.finished_at is not None
    return question.kind == Kind.CHECK or terms.shows_answers


def _begin_game(
    attempt: Attempt, place: int, task: GameTask, browser: Visitor, with_classmates: bool
) -> Room:
    assignment, student, seat = attempt.assignment, attempt.student, task.role.value
    treatment, lesson = treatment_for(student, task)
    is_offered = with_classmates and assignment.offers_classmates
    recordings = recordings_for(student, lesson, seat) if is_offered else {}
    # All meet the same draws at first. In a later attempt, the student would know them.
    seed = task.seed if attempt.number == 1 else creating.seed_for([[lesson]])
    room = Room(title=assignment.title, seed=seed, hints=assignment.hints, is_in_course=True)
    player = Player(visitor=browser.token, nickname=gettext("You"))
    with transaction.atomic():
        _lock(student)
        if made_by_a_second_tap := game_at(attempt, place):
            return made_by_a_second_tap.room
        creating.begin_alone(room, PartSetup.of([lesson], Arrangement()), seat, player, recordings)
        attempt.games.create(task=place, treatment=treatment, room=room, player=player)
    return room


def _lock(student: Student) -> None:
    if not sql.select(Student, lock=True, id=student.pk):
        raise RefusedError("has_left", _("You are no longer in this course. Ask your teacher."))


def _locked(assignment: Activity, student: Student) -> Terms:
    _lock(student)
    return Terms.of(assignment, student)


def _at(terms: Terms, place: int) -> tuple[Attempt, Task | None]:
    """The task is None if it is not the next one, as after a double tap or in an old tab."""
    if attempt := terms.under_way:
        return attempt, terms.assignment.plan.tasks[place] if attempt.tasks_done == place else None
    if terms.finished:
        return terms.finished[-1], None
    raise _why_not(terms)


def _why_not(terms: Terms) -> RefusedError:
    if not terms.has_opened:
        return RefusedError("too_early", _("This homework has not opened yet."))
    if terms.is_closed:
        return RefusedError("late", _("This homework has closed. Ask your teacher for more time."))
    if terms.may_start:
        return RefusedError("out_of_turn", _("You have not started this homework."))
    return RefusedError("no_attempts", _("You have used all your attempts."))
