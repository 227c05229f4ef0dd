"""One debrief of all the games of an assignment. Each student's first attempt counts."""

from dataclasses import replace
from typing import Literal

from django.db.models import F, QuerySet
from pydantic import BaseModel

from games.classroom.models import Part
from games.classroom.queries.live_games import records_of
from games.classroom.queries.rounds import group_rounds
from games.classroom.run_kinds.debrief import METHOD, Debriefs
from games.courses.homework_plans import GameTask
from games.courses.models import Activity, Game
from games.experiments.run_kinds.base import ProgressReporter, RunKind, as_progress
from server_sim.i18n import phrase as _
from server_sim.lessons.debrief import debrief
from server_sim.lessons.debrief.live import debrief_live
from server_sim.progress import Progress
from server_sim.schema import FirstVersion, Schema


class HomeworkParameters(Schema):
    """`games` and `latest` tell when there is something else to debrief."""

    version: FirstVersion = 1
    assignment: int
    games: int
    latest: int
    method: int = METHOD


class HomeworkDebriefs(BaseModel):
    """By the number of the lesson within the assignment, with the treatments that were played."""

    version: Literal[1] = 1
    lessons: dict[int, tuple[list[int], Debriefs]] = {}


def counted_games(assignment_id: int) -> QuerySet[Game]:
    games = Game.objects.filter(attempt__assignment=assignment_id, attempt__number=1)
    return games.filter(task__lt=F("attempt__tasks_done"))


def _execute(given: HomeworkParameters, report: ProgressReporter) -> HomeworkDebriefs:
    found, progress = HomeworkDebriefs(), as_progress(report)
    assignment = Activity.objects.filter(pk=given.assignment).first()
    tasks = {
        at: t.game for at, t in enumerate(assignment.plan.tasks if assignment else ()) if t.game
    }
    for number, task in {each.number: each for each in tasks.values()}.items():
        places = [at for at, each in tasks.items() if each.number == number]
        for treatment in range(1, len(task.lessons) + 1):
            games = counted_games(given.assignment).filter(task__in=places, treatment=treatment)
            if parts := list(Part.objects.filter(room__in=games.values("room"))):
                treatments, debriefs = found.lessons.setdefault(number, ([], Debriefs()))
                treatments.append(treatment)
                _add(debriefs, task, treatment, parts, progress)
    return found


def _add(
    to: Debriefs, task: GameTask, treatment: int, parts: list[Part], progress: Progress
) -> None:
    """Each game is taken as one group of a class."""
    lesson = task.lessons[treatment - 1]
    if live := lesson.rules.live:
        records = [record for part in parts for _treatment, record in records_of(part).values()]
        to.live.append(debrief_live(lesson, task.seed, records, live.last_tick, progress))
        return
    rounds = [
        replace(each, group=number)
        for number, part in enumerate(parts, start=1)
        for each in group_rounds(part.pk, 1)
    ]
    to.treatments.append(debrief(lesson, rounds, progress))


KIND = RunKind(
    name="homework",
    title=_("Debrief"),
    parameters=HomeworkParameters,
    result=HomeworkDebriefs,
    describe=lambda given: str(given.assignment),
    queue=lambda _given: "class",
    execute=_execute,
)
