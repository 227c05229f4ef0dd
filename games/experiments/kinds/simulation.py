"""One scenario, simulated to its end."""

from itertools import pairwise
from typing import Literal

from pydantic import BaseModel

from games.experiments.kinds.base import Report, RunKind
from games.tidy import TidyTable
from server_sim import ActorResult, Result, Scenario
from server_sim.results import Chart
from server_sim.simulation import Simulation

MOST_ACTORS_ON_SHORT_QUEUE = 2000
MOST_ACTORS_SHOWN = 50


class Summary(BaseModel):
    actors: list[ActorResult]
    actor_count: int
    unfinished_count: int
    duration: float
    peak_memory_gb: float
    cost: float
    jain_index: float
    utilisation: float
    idle_while_wanted: float


class Display(BaseModel):
    version: Literal[1] = 1
    chart: Chart
    summary: Summary | None = None


def _execute(scenario: Scenario, seed: int, report: Report) -> Result:
    simulation = Simulation(scenario)
    for _step in simulation.steps():
        report(lambda: (simulation.fraction_done(), Display(chart=simulation.chart())))
    return simulation.result()


def _display(result: Result) -> Display:
    figures = {
        **dict(result),
        "actors": result.actors[:MOST_ACTORS_SHOWN],
        "actor_count": len(result.actors),
        "unfinished_count": sum(actor.finished_at is None for actor in result.actors),
    }
    return Display(chart=result.chart(), summary=Summary.model_validate(figures))


def _actors(scenario: Scenario, result: Result) -> TidyTable:
    asked = ("role", "work", "workers", "nice", "start", "worker_memory_gb", "product_memory_gb")
    got = ("status", "finished_at", "slowdown", "fraction_done")
    rows = (
        [ran.name, ran.user, *(getattr(actor, c) for c in asked), *(getattr(ran, c) for c in got)]
        for actor, ran in zip(scenario.actors, result.actors, strict=True)
    )
    return TidyTable(("actor", "user", *asked, *got), rows)


def _timeline(scenario: Scenario, result: Result) -> TidyTable:
    rows = (
        [server, start, end, band.name, band.cores[i], band.memory_from_gb[i], band.memory_to_gb[i]]
        for server, timeline in enumerate([result.timeline, *result.extra_servers])
        for i, (start, end) in enumerate(pairwise(timeline.edges))
        for band in timeline.bands
    )
    columns = ("server", "from", "to", "actor", "cores", "memory_from_gb", "memory_to_gb")
    return TidyTable(columns, rows)


KIND = RunKind(
    name="simulation",
    parameters=Scenario,
    result=Result,
    queue=lambda s: "short" if len(s.actors) <= MOST_ACTORS_ON_SHORT_QUEUE else "long",
    execute=_execute,
    display=_display,
    tables={"actors": _actors, "timeline": _timeline},
)
