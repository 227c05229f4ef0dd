"""Fills a data directory with a term of 500 students, 12 classes and 12 assignments.

One class and one assignment are played through the services, and imported twelve times over. It
prints the course's id.
"""

import os
import sys
import time
from datetime import timedelta
from random import Random
from uuid import uuid4

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "games.settings"
django.setup()

# ruff: noqa: E402
from django.contrib.auth.models import User
from django.utils import timezone

from games.accounts.models import Visitor
from games.catalog.models import Lesson
from games.classroom.queries import raw_sql
from games.classroom.services.play import moves
from games.classroom.services.questions import answering, asking
from games.classroom.services.rooms import controls, creating, parts
from games.courses.exports import archive
from games.courses.models import Activity
from games.courses.roster_files import RosterEntry
from games.courses.services import assignments, attending, courses, homework, roster
from server_sim.play.choices import seat_of
from server_sim.play.rounds import menu
from server_sim.progress import unwatched
from tests.support.courses import InRoom, browser_of

STUDENTS, WEEKS, SHARE_WHO_TAKE_PART = 500, 12, 0.9
LESSON = "no-punishment"
rng = Random(0)


def play(room):
    lecture = InRoom(room, None)
    while lecture.status() == "playing":
        raw_sql.mark_seen(lecture.connected)
        commands = []
        for state in lecture.states():
            players, number = state.players, state.round.number
            for turn in state.on_turn[:1]:
                choice = rng.choice(menu(state.game.rules, state.round_state.levers, turn))
                commands.append(moves.SubmitMove(players[seat_of(turn)].pk, number, choice))
            if state.is_scored and not state.is_over:
                commands += [moves.LeaveResult(each.pk, number) for each in players.values()]
        moves.apply_commands(commands)


def ask(room):
    asking.ask_next(room.pk)
    asked = room.question_sets.get(opened_at__isnull=False, closed_at=None)
    for player in room.players.all():
        for place in range(len(asked.asked.questions)):
            answering.answer(player, asked.number, place, rng.randrange(2), "")


def hold_a_class(course, teacher, students):
    options = creating.Options(has_timer=False, asks_lessons_questions=True)
    room = creating.for_lessons(teacher, [Lesson.objects.get(slug=LESSON)], options)
    activity = courses.add_room(course, room)
    players = [attending.attend(activity, each, browser_of(each), each.name) for each in students]
    ask(room)
    raw_sql.mark_seen({each.pk for each in players})
    parts.start(room.pk)
    play(room)
    ask(room)
    controls.end(room.pk)


def do_homework(course, teacher, students):
    steps = [{"lesson": LESSON, "asks_lessons_questions": True}]
    spec = assignments.AssignmentSpec.parse({"title": "Homework", "steps": steps})
    assignment = assignments.save(Activity(course=course), spec, teacher)
    for student in students:
        homework.start(assignment, student)
        for place, task in enumerate(assignment.plan.tasks):
            if task.game:
                who = browser_of(student)
                play(homework.open_game(assignment, student, place, who, with_classmates=False))
            for number in range(len(task.asked.questions) if task.asked else 0):
                homework.answer(assignment, student, place, number, rng.randrange(2), "")
    course.activities.filter(room=None).update(due_at=timezone.now() + timedelta(seconds=-5))


def main():
    teacher = Visitor("", User.objects.get().pk)
    course = courses.create(teacher, courses.CourseSettings(title="Large", drop_lowest=2))
    entries = [(n, RosterEntry(name=f"Student {n}", student_id=f"s{n}")) for n in range(STUDENTS)]
    students = roster.import_entries(course, entries).added
    for activity in (hold_a_class, do_homework):
        activity(course, teacher, rng.sample(students, int(SHARE_WHO_TAKE_PART * STUDENTS)))
    document = archive.archive_of(course).model_dump(mode="json")
    document["activities"] *= WEEKS
    began_at = time.perf_counter()
    print(archive.restore(teacher, document, uuid4(), unwatched).uid)
    print(f"  Importing it: {time.perf_counter() - began_at:.0f} s", file=sys.stderr)


main()
