"""A sweep, in parts that the workers share."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from statistics import fmean
from typing import Any, Literal

from django.utils.translation import gettext
from pydantic import BaseModel

from games.experiments.run_kinds import simulation
from games.experiments.run_kinds.base import ProgressReporter, RunKind, Split
from games.exports.tables import ExportTable
from server_sim import Actor, Scenario, Sweep, SweepPoint
from server_sim.errors import Place, path_to
from server_sim.i18n import phrase as _
from server_sim.policies import Policy
from server_sim.schema import About
from server_sim.sweeps import Value

MAX_PARTS = 16
JOBS_WORTH_A_PART = 500

OVERALL = {
    **simulation.MEASURES,
    "mean_slowdown": "The jobs' mean slowdown; empty if one did not finish",
    "worst_slowdown": "The largest slowdown; empty if a job did not finish",
    "unfinished": "The number of jobs that did not finish",
}


class SweepResult(BaseModel):
    version: Literal[1] = 1
    points: list[SweepPoint]


class Display(BaseModel):
    """For each measure and combination: the mean, least and most over the seeds, or None."""

    version: Literal[1] = 1
    parameters: list[str]
    grid: list[list[Value]]
    measures: dict[str, list[tuple[float, float, float] | None]]
    errors: list[str]


def _count_parts(plan: Sweep) -> int:
    points = math.prod(map(len, plan.grid())) * plan.seeds
    return min(MAX_PARTS, points, math.ceil(points * len(plan.scenario.actors) / JOBS_WORTH_A_PART))


def _execute_part(plan: Sweep, part: int, report: ProgressReporter) -> SweepResult:
    # Dealt out like cards, so that each part gets its share of the slow points.
    own = plan.points()[part :: _count_parts(plan)]
    points: list[SweepPoint] = []
    for values, seed in own:
        points.append(plan.run(values, seed))
        report(lambda: (len(points) / len(own), None))
    return SweepResult(points=points)


def _join(_plan: Sweep, parts: Sequence[SweepResult]) -> SweepResult:
    in_turn = zip_longest(*(part.points for part in parts))
    return SweepResult(points=[point for deal in in_turn for point in deal if point])


def _display(plan: Sweep, result: SweepResult) -> Display:
    if [(point.values, point.seed) for point in result.points] != plan.points():
        raise ValueError("The points are not those of this sweep")
    cells: dict[tuple[Value, ...], list[SweepPoint]] = defaultdict(list)
    for point in result.points:
        cells[point.values].append(point)

    def spread(key: str, points: list[SweepPoint]) -> tuple[float, float, float] | None:
        found = [value for point in points if (value := point.measures.get(key)) is not None]
        return (fmean(found), min(found), max(found)) if len(found) == len(points) else None

    keys = dict.fromkeys(key for point in result.points for key in point.measures)
    return Display(
        parameters=[path_to(axis.place) for axis in plan.axes],
        grid=plan.grid(),
        measures={key: [spread(key, points) for points in cells.values()] for key in keys},
        errors=list(dict.fromkeys(point.error for point in result.points if point.error))[:3],
    )


def _tables(plan: Sweep, result: SweepResult) -> dict[str, ExportTable]:
    where = {path_to(axis.place): "The swept parameter's value" for axis in plan.axes}
    where["seed"] = "The seed from which varying jobs were drawn"

    def points() -> Iterator[list[object]]:
        for point in result.points:
            yield [*point.values, point.seed, *map(point.measures.get, OVERALL), point.error]

    def actors() -> Iterator[list[object]]:
        for point in result.points:
            for name in (actor.name for actor in plan.scenario.actors):
                if (end := f"finished_at:{name}") in point.measures:
                    figures = point.measures[end], point.measures[f"slowdown:{name}"]
                    yield [*point.values, point.seed, name, *figures]

    error = {"error": "Why this combination could not be simulated"}
    of_actor = {key: simulation.GOT[key] for key in ("finished_at", "slowdown")}
    return {
        "points": ExportTable(where | OVERALL | error, points),
        "actors": ExportTable(
            where | {"actor": "The job's name; the first eight are measured"} | of_actor, actors
        ),
    }


def _describe(plan: Sweep) -> str:
    over = [_in_words(plan.scenario, axis.place) for axis in plan.axes]
    if plan.seeds > 1:
        over.append(gettext("%(count)s seeds") % {"count": plan.seeds})
    return f"{' × '.join(over)} · {simulation.describe(plan.scenario)}"


def _ranges(plan: Sweep) -> list[str]:
    told = []
    for axis, values in zip(plan.axes, plan.grid(), strict=True):
        name, shown = _in_words(plan.scenario, axis.place), list(map(simulation.as_typed, values))
        if axis.values or len(values) < 3:
            told.append(f"{name} = {'; '.join(shown)}")
        else:
            words = gettext("%(name)s from %(first)s to %(last)s, in %(count)s values")
            told.append(
                words % {"name": name, "first": shown[0], "last": shown[-1], "count": len(values)}
            )
    return told


def _in_words(scenario: Scenario, place: Place) -> str:
    holder: Any = scenario
    for key in place[:-1]:
        holder = holder[key] if isinstance(key, int) else getattr(holder, key)
    field = getattr(type(holder), "model_fields", {}).get(place[-1])
    if not (about := field and About.of(field)):
        return path_to(place)
    label: str = about.label.render(gettext)
    if isinstance(holder, Policy):
        return f"{holder.title.render(gettext)}: {label}"
    return f"{holder.name}: {label}" if isinstance(holder, Actor) else label


KIND = RunKind(
    name="sweep",
    title=_("Sweep"),
    parameters=Sweep,
    result=SweepResult,
    describe=_describe,
    details=_ranges,
    seed=lambda plan: plan.scenario.seed,
    queue=lambda plan: "long" if _count_parts(plan) > 1 else "short",
    execute=lambda plan, report: _execute_part(plan, 0, report),
    display=_display,
    table_names=("points", "actors"),
    tables=_tables,
    split=Split(_count_parts, SweepResult, _execute_part, _join),
)
