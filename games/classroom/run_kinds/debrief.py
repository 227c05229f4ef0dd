"""The debrief of one part of a room. The worker reads the rounds itself."""

from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel

from games.classroom.models import Part
from games.classroom.queries.live_games import records_of, ticks_played
from games.classroom.queries.rounds import group_rounds
from games.experiments.run_kinds.base import ProgressReporter, RunKind, as_progress
from server_sim.i18n import phrase as _
from server_sim.lessons.debrief import Debrief, debrief
from server_sim.lessons.debrief.live import LiveDebrief, debrief_live
from server_sim.progress import Progress, part
from server_sim.schema import FirstVersion, Schema

# Raise it when a figure is defined anew, so that older debriefs are made again when opened.
METHOD = 2


class DebriefParameters(Schema):
    """`rounds` tells when there is more to debrief. A live part counts its ticks and actions."""

    version: FirstVersion = 1
    part: int
    rounds: int
    method: int = 1
    is_for_a_class: bool = False


class Debriefs(BaseModel):
    version: Literal[1] = 1
    treatments: list[Debrief] = []
    live: list[LiveDebrief] = []


def _execute(played: DebriefParameters, report: ProgressReporter) -> Debriefs:
    row = Part.objects.filter(pk=played.part).first()
    if row and row.setup.live:
        return Debriefs(live=list(_live(row, as_progress(report))))
    games = row.games if row else ()
    return Debriefs(
        treatments=[
            debrief(
                game.lesson,
                list(group_rounds(played.part, at + 1)),
                part(as_progress(report), at / len(games), (at + 1) / len(games)),
            )
            for at, game in enumerate(games)
        ]
    )


def _live(row: Part, progress: Progress) -> Iterator[LiveDebrief]:
    until, records = ticks_played(row), records_of(row).values()
    for at, game in enumerate(row.games):
        own = [record for treatment, record in records if treatment == at + 1]
        step = part(progress, at / len(row.games), (at + 1) / len(row.games))
        yield debrief_live(game.lesson, row.seed_in(row.room), own, until, step)


KIND = RunKind(
    name="debrief",
    title=_("Debrief"),
    parameters=DebriefParameters,
    result=Debriefs,
    describe=lambda played: str(played.part),
    queue=lambda played: "class" if played.is_for_a_class else "short",
    execute=_execute,
)
