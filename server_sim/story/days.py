"""The story's small server, and the half hour before B's report is due. A tick is a minute."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from server_sim.i18n import Phrase, percent
from server_sim.i18n import phrase as _
from server_sim.results import ActorResult, Result
from server_sim.scenario import Scenario
from server_sim.simulation import simulate
from server_sim.story.steps import Bar, Film

CORES = 8
MEMORY_GB = 32
WORKER_GB = 0.55
MINUTES = 30
# B's report keeps so many cores busy until it is due.
REPORT_CORES = 4
MENU = (4, 8, 16, 32, 64)
_FINISHED = 0.999


@dataclass(frozen=True, eq=False)
class Rule:
    name: Phrase
    policy: Mapping[str, object]


@dataclass(frozen=True)
class Day:
    """`heavy` and `light` are the workers of A and B. With no `heavy_gb`, memory plays no part.

    Both keep their workers running until the report is due, since B can always improve it.
    """

    heavy: int
    light: int = REPORT_CORES
    rules: tuple[Rule, ...] = ()
    heavy_nice: int = 0
    heavy_gb: float | None = None
    size: int = 1
    when_memory_is_full: str = "swap"
    light_does: str | None = None
    minutes: int = MINUTES

    @cached_property
    def result(self) -> Result:
        heavy = {
            "workers": self.heavy,
            "nice": self.heavy_nice,
            "worker_memory_gb": self.heavy_gb or 0,
        }
        light = {"workers": self.light, "worker_memory_gb": WORKER_GB}
        extra = {self.light_does: True} if self.light_does else {}
        jobs = {
            "A": heavy | {"work": CORES * self.size * self.minutes},
            "B": light | extra | {"work": CORES * self.size * self.minutes},
        }
        memory = {"memory_gb": self._memory_gb, "when_memory_is_full": self.when_memory_is_full}
        scenario = {
            "server": {"cores": CORES * self.size, **(memory if self._memory_gb else {})},
            "actors": [{"name": s, "role": s, **job} for s, job in jobs.items() if job["workers"]],
            "policies": [dict(rule.policy) for rule in self.rules],
            "ticks": self.minutes,
            "period": self.minutes,
        }
        return simulate(Scenario.parse(scenario))

    @property
    def report(self) -> float:
        """The share of B's report that is done when it is due."""
        return min(1.0, round(self._cores_of("B") / REPORT_CORES, 6))

    @property
    def is_in_time(self) -> bool:
        return self.report >= _FINISHED

    @property
    def heavy_cores(self) -> float:
        return round(self._cores_of("A"), 6)

    def _cores_of(self, seat: str) -> float:
        return self.result.actor(seat).fraction_done * CORES * self.size

    def once_heavy_adapts(self, menu: Iterable[int] = MENU) -> "Day":
        """A's best reply: the fewest workers that get it the most cores."""
        return max((replace(self, heavy=count) for count in menu), key=lambda day: day.heavy_cores)

    def bar(self, label: Phrase) -> Bar:
        return Bar(label, self.report, percent(self.report), "B")

    def film(self, you: str) -> Film:
        ran = {each.name: self._job(each) for each in self.result.actors}
        chart = self.result.chart().model_dump(mode="json")
        return {"scene": self._scene(you, ran), "chart": chart, "ticks": self.minutes}

    def before(self, you: str) -> Film:
        """The workers wait outside."""
        waiting = {"A": {"waiting": self.heavy}, "B": {"waiting": self.light}}
        return {"scene": self._scene(you, waiting)}

    def with_light_waiting(self, you: str) -> Film:
        film = self.film(you)
        film["scene"]["jobs"][1]["waiting"] = REPORT_CORES
        return film

    @property
    def _memory_gb(self) -> float | None:
        return None if self.heavy_gb is None else MEMORY_GB * self.size

    def _job(self, job: ActorResult) -> dict[str, Any]:
        asked = self.heavy if job.name == "A" else self.light
        shown = {"workers": job.workers, "waiting": asked - job.workers}
        if job.name == "A":
            share = self.heavy_cores / (CORES * self.size)
            return shown | {"mood": "happy" if share > 0.6 else "calm" if share > 0.45 else "sad"}
        mood = "happy" if self.is_in_time else "sad"
        is_away = self.light_does == "on_demand"
        return shown | {"done": self.report, "due": 1, "mood": mood, "isOnDemand": is_away}

    def _scene(self, you: str, jobs: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
        return {
            "cores": CORES * self.size,
            "memory": self._memory_gb,
            "isDown": self.light_does == "shuts_down",
            "rules": [{**rule.policy, "name": rule.name} for rule in self.rules],
            "jobs": [{**user(seat, you), **jobs.get(seat, {})} for seat in ("A", "B")],
        }


def user(seat: str, you: str) -> dict[str, Any]:
    return {"seat": seat, "name": _("%(seat)s (you)", seat=seat) if seat == you else seat}
