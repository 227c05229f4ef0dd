"""What a simulation found."""

from typing import Any, Literal

from pydantic import BaseModel

from server_sim.engine.machine import Status
from server_sim.engine.timeline import MAX_BANDS, Timeline
from server_sim.i18n import phrase as _

MAX_CHART_STEPS = 400

STATUS_IN_WORDS = {
    Status.FINISHED: _("finished"),
    Status.OUT_OF_TIME: _("not done when time ran out"),
    Status.KILLED: _("killed as the largest job when memory ran out"),
    Status.NO_MEMORY: _("never started: it did not fit in memory"),
    Status.NO_CORES: _("can never finish: every core is reserved for others"),
    Status.STALLED: _("can never finish: swapping brings the server to a halt"),
}


class ActorResult(BaseModel):
    """`work` and `start` are as drawn, and `workers` and `nice` as the policies left them."""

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


class Chart(BaseModel):
    """As much of a run as a browser needs to draw it."""

    version: Literal[1] = 1
    timeline: Timeline
    extra_servers: list[Timeline] = []


class Result(BaseModel):
    """What a simulation found. Memory, utilisation and idle cores are the shared server's."""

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
        if (found := next((each for each in self.actors if each.name == name), None)) is None:
            raise KeyError(f"no actor is called {name!r}")
        return found

    def rows(self) -> list[dict[str, Any]]:
        """One for each actor."""
        return [each.model_dump(mode="json") for each in self.actors]

    def chart(self) -> Chart:
        return Chart(
            timeline=self.timeline.thinned(MAX_CHART_STEPS),
            extra_servers=[
                server.thinned(MAX_CHART_STEPS) for server in self.extra_servers[:MAX_BANDS]
            ],
        )
