"""One scenario, simulated to its end."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

from django.utils.formats import number_format
from django.utils.translation import gettext, ngettext
from pydantic import BaseModel

from games.experiments.run_kinds.base import ProgressReporter, RunKind
from games.exports.tables import ExportTable
from server_sim import ActorResult, Result, Scenario
from server_sim.i18n import phrase as _
from server_sim.results import MAX_CHART_STEPS, Chart
from server_sim.simulation import Simulation, cost_so_far
from server_sim.sweeps import measures_of

MAX_ACTORS_ON_SHORT_QUEUE = 2000
MAX_ACTORS_SHOWN = 50
MAX_JOBS_IN_A_SUMMARY = 3
ASKED = {
    "workers": "The workers asked for",
    "nice": "The nice value asked for",
    "worker_memory_gb": "The memory of one worker",
    "product_memory_gb": "The memory of the finished result",
}
GOT = {
    "user": "The job's user",
    "role": "A, B or empty",
    "work": "Core-ticks, as drawn",
    "start": "The tick of arrival, as drawn",
    "status": "finished, out_of_time, killed, no_memory, no_cores, stalled, too_many_cores, "
    "too_many_gpus or too_long",
    "finished_at": "The tick at which it finished; empty if never",
    "slowdown": "(finished_at - start) / (work / workers)",
    "fraction_done": "How far it got, from 0 to 1",
}
RAN = {
    "workers_run": "The most workers that the policies let it run",
    "nice_run": "The nice value that it ran at",
}
QUEUED = {
    "started_at": "The tick at which it began to run, after any wait; empty if never",
    "requested_time": "The ticks that a batch queue planned with; empty with no queue",
    "gpus": "The GPUs asked for",
}
TIMELINE = {
    "server": "0 for the shared server, then each on-demand server",
    "from": "The tick at which this step starts",
    "to": "The tick at which it ends",
    "actor": "The job; empty for the sum of all but the seven largest",
    "cores": "The cores that did its work",
    "memory_from_gb": "Its memory at the start of the step",
    "memory_to_gb": "Its memory at the end",
    "work_left": "Its core-ticks still to do at the end",
}
MEASURES = {
    "duration": "The ticks until the last job ended; empty if a job can never finish",
    "cost": "The server's cost and the policies' prices; empty likewise",
    "jain_index": "Jain's index of 1 / slowdown: 1 when all are slowed alike; empty likewise",
    "utilisation": "The share of the shared server's core-ticks that did work",
    "idle_while_wanted": "Core-ticks that idled while a job wanted them; empty likewise",
    "peak_memory_gb": "The most memory in use on the shared server",
}


class Summary(BaseModel):
    actors: list[ActorResult]
    actor_count: int
    unfinished_count: int
    is_stuck: bool
    duration: float
    peak_memory_gb: float
    cost: float
    cost_so_far: list[tuple[float, float]]
    jain_index: float
    utilisation: float
    idle_while_wanted: float


class Display(BaseModel):
    version: Literal[1] = 1
    chart: Chart
    summary: Summary | None = None


def describe(scenario: Scenario) -> str:
    jobs, server = len(scenario.actors), scenario.server
    size = ngettext("%(jobs)s job on %(cores)s cores", "%(jobs)s jobs on %(cores)s cores", jobs)
    unusual = server.model_dump(include={"scheduler", "when_memory_is_full"}, exclude_defaults=True)
    policies = dict.fromkeys(policy.title.render(gettext) for policy in scenario.policies)
    return ", ".join([size % {"jobs": jobs, "cores": server.cores}, *unusual.values(), *policies])


def details(scenario: Scenario) -> list[str]:
    """The first few jobs, which are what most often differs between two runs."""
    words = gettext("%(name)s: work %(work)s, workers %(workers)s")
    return [
        words % {"name": job.name, "work": as_typed(job.work), "workers": job.workers}
        for job in scenario.actors[:MAX_JOBS_IN_A_SUMMARY]
    ]


def as_typed(value: object) -> str:
    return number_format(f"{value:.10g}") if isinstance(value, float) else str(value)


def display(scenario: Scenario, result: Result) -> Display:
    chart, costs = result.chart(), result.cost_so_far
    if result.is_stuck and chart.timeline.edges:
        # The server goes on costing money for as long as the plots show it stuck.
        costs = cost_so_far(scenario, chart.timeline.edges[-1])
    # Cost is close to a straight line between these corners, and the last one is the total.
    every = len(costs) // MAX_CHART_STEPS + 1
    figures = {
        **dict(result),
        "actors": result.actors[:MAX_ACTORS_SHOWN],
        "actor_count": len(result.actors),
        "unfinished_count": sum(actor.finished_at is None for actor in result.actors),
        "is_stuck": result.is_stuck,
        "cost_so_far": [*costs[:-1:every], costs[-1]],
    }
    return Display(chart=chart, summary=Summary.model_validate(figures))


def _execute(scenario: Scenario, report: ProgressReporter) -> Result:
    simulation = Simulation(scenario)
    return simulation.result(
        lambda fraction: report(lambda: (fraction, Display(chart=simulation.chart())))
    )


def _tables(scenario: Scenario, result: Result) -> dict[str, ExportTable]:
    def actors() -> Iterator[list[object]]:
        for actor, ran in zip(scenario.actors, result.actors, strict=True):
            got, asked = (getattr(ran, c) for c in GOT), (getattr(actor, c) for c in ASKED)
            queued = ran.started_at, ran.requested_time, actor.gpus
            yield [ran.name, *got, *asked, ran.workers, ran.nice, *queued]

    def steps() -> Iterator[list[object]]:
        for server, timeline in enumerate([result.timeline, *result.extra_servers]):
            for step, span in enumerate(pairwise(timeline.edges)):
                for band in timeline.bands:
                    series = (band.cores, band.memory_from_gb, band.memory_to_gb, band.work_left_to)
                    yield [server, *span, band.name, *(each[step] for each in series)]

    return {
        "actors": ExportTable({"actor": "The job's name", **GOT, **ASKED, **RAN, **QUEUED}, actors),
        "timeline": ExportTable(TIMELINE, steps),
        "summary": ExportTable(MEASURES, lambda: [[*map(measures_of(result).get, MEASURES)]]),
    }


KIND = RunKind(
    name="simulation",
    title=_("Simulation"),
    parameters=Scenario,
    result=Result,
    describe=describe,
    details=details,
    seed=lambda scenario: scenario.seed,
    queue=lambda s: "short" if len(s.actors) <= MAX_ACTORS_ON_SHORT_QUEUE else "long",
    execute=_execute,
    display=display,
    table_names=("actors", "timeline", "summary"),
    tables=_tables,
)
