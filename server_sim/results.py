"""What a simulation found."""

from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel

from server_sim.engine.machine import Status
from server_sim.engine.timeline import MAX_BANDS, Timeline
from server_sim.i18n import phrase as _

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

MAX_CHART_STEPS = 400

STATUS_IN_WORDS = {
    Status.FINISHED: _("finished"),
    Status.OUT_OF_TIME: _("not done when time ran out"),
    Status.KILLED: _("killed as the largest job when memory ran out"),
    Status.NO_MEMORY: _("never started: it did not fit in memory"),
    Status.NO_CORES: _("can never finish: every core is reserved for others"),
    Status.STALLED: _("can never finish: swapping brings the server to a halt"),
    Status.TOO_MANY_CORES: _("can never start: it needs more cores than the queue can give it"),
    Status.TOO_MANY_GPUS: _("can never start: it needs more GPUs than the queue has"),
    Status.TOO_LONG: _("can never start: it requests more time than the queue allows"),
}


class ActorResult(BaseModel):
    """What became of one job in a simulation.

    Attributes:
        name: The job's name.
        user: Its user.
        role: "A", "B" or None.
        work: Its work, after any random draw.
        start: The tick at which it arrived, after any random draw.
        workers: The workers that the policies let it run.
        nice: The nice value that the policies left it with.
        cores_capped: Whether a cap on cores held it back.
        status: Whether it finished and, if not, why.
        finished_at: The tick at which it finished, or None.
        slowdown: Its time from start to finish, divided by its work per worker that it asked for.
            None if it did not finish.
        fraction_done: The share of its work that was done, from 0 to 1.
        started_at: The tick at which it began to run, after any wait for a batch queue or for
            memory. None if it never did, and in a result that release 0.1.0 stored.
        requested_time: The ticks that a batch queue planned with, or None if it was in no queue.
    """

    name: str
    user: str
    role: str | None
    work: float
    start: float
    workers: int
    nice: int
    cores_capped: bool
    status: Status
    finished_at: float | None
    slowdown: float | None
    fraction_done: float
    started_at: float | None = None
    requested_time: float | None = None

    @property
    def wait(self) -> float | None:
        """The ticks from its arrival until it began to run, or None if it never did."""
        return None if self.started_at is None else self.started_at - self.start


class Chart(BaseModel):
    """As much of a run as a browser needs to draw it."""

    version: Literal[1] = 1
    timeline: Timeline
    extra_servers: list[Timeline] = []


class Result(BaseModel):
    """What a simulation found. Memory, utilisation and idle cores are those of the shared server.

    Attributes:
        actors: What became of each job, in the scenario's order.
        duration: The tick at which the simulation ended.
        peak_memory_gb: The most memory that was in use at once.
        over_memory: The spans (from, to) in which more was in use than the server has.
        cost: The server's fixed cost and cost per tick, plus the policies' prices.
        cost_so_far: Points (tick, cost) on the line of the cost over time.
        jain_index: Fairness: 1 if all jobs were slowed alike, down to 1/n for n jobs.
        utilisation: The share of the server's core-ticks that did work.
        idle_while_wanted: The core-ticks that idled while a job had asked for more than it got.
        timeline: Each job's cores and memory over time.
        extra_servers: A timeline for each on-demand server.
    """

    version: Literal[1] = 1
    actors: list[ActorResult]
    duration: float
    peak_memory_gb: float
    over_memory: list[tuple[float, float]]
    cost: float
    cost_so_far: list[tuple[float, float]]
    jain_index: float
    utilisation: float
    idle_while_wanted: float
    timeline: Timeline
    extra_servers: list[Timeline]

    @property
    def is_stuck(self) -> bool:
        """Whether some job could never finish, which also cuts the duration and the cost short."""
        return any(a.status not in (Status.FINISHED, Status.OUT_OF_TIME) for a in self.actors)

    def actor(self, name: str) -> ActorResult:
        """Returns the result of the job with this `name`, or raises `KeyError`."""
        if (found := next((each for each in self.actors if each.name == name), None)) is None:
            raise KeyError(f"no actor is called {name!r}")
        return found

    def rows(self) -> list[dict[str, Any]]:
        """Returns a flat dict for each job, as `pandas.DataFrame` takes them."""
        return [each.model_dump(mode="json") for each in self.actors]

    def plot(self, *panels: str) -> "Figure":
        """Returns a Plotly figure of the simulation, which a notebook shows by itself.

        The `panels` are any of "allocation", "remaining_work", "finish_times", "memory" and "cost".
        With none, it has them all, but for the memory if the jobs use none.
        """
        from server_sim import plots

        return plots.of_a_result(self, panels)

    def chart(self) -> Chart:
        """Returns the timelines, thinned to a size that a browser can draw."""
        return Chart(
            timeline=self.timeline.thinned(MAX_CHART_STEPS),
            extra_servers=[
                server.thinned(MAX_CHART_STEPS) for server in self.extra_servers[:MAX_BANDS]
            ],
        )
