"""What each move would do, worked out from one role's sight alone."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from server_sim.engine.limits import Penalty
from server_sim.play.choices import Action, Choice, Role
from server_sim.play.rounds import levers_after, menu
from server_sim.play.rules import Rules
from server_sim.play.scoring import points
from server_sim.play.sight import Sight
from server_sim.play.trials import Situation, Trial, Trials

_SITS_OUT = Choice()


@dataclass(frozen=True)
class Forecast:
    situation: Situation
    trial: Trial
    points: float
    memory_size_gb: float | None

    def to_json(self) -> dict[str, Any]:
        jobs = {"A": self.trial.heavy, "B": self.trial.light}
        return {
            "points": round(self.points, 3),
            "memory_gb": round(self.trial.peak_memory_gb, 1),
            "memory_size_gb": self.memory_size_gb,
            "penalised": sorted({each.user for each in self.trial.penalties if each.tier}),
            "moves": {"A": self.situation.heavy.to_json(), "B": self.situation.light.to_json()},
            "jobs": {
                role: {"done": round(job.done, 4), "workers": job.workers, "nice": job.nice}
                for role, job in jobs.items()
            },
        }


@dataclass(frozen=True)
class Option:
    """A and LA get two forecasts: B stays away, and B has a job. B gets the one certain one."""

    choice: Choice
    forecasts: tuple[Forecast, ...]

    @cached_property
    def json(self) -> dict[str, Any]:
        return {
            "choice": self.choice.to_json(),
            "forecasts": [forecast.to_json() for forecast in self.forecasts],
        }


@dataclass(frozen=True)
class _Question:
    role: Role
    levers: frozenset[str]
    worker_memory_factor: float
    need: bool
    urgency: int
    heavy: Choice
    penalties: tuple[Penalty, ...]


class Previewer:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.trial = Trials(rules)
        self._options = lru_cache(maxsize=256)(self._work_out)

    def options(self, sight: Sight, last_heavy_move: Choice | None) -> tuple[Option, ...]:
        """LA's forecasts assume that A repeats its latest move."""
        assert sight.role is not None
        heavy = sight.moves.get(Role.A, last_heavy_move) if sight.role != Role.A else None
        return self._options(
            _Question(
                sight.role,
                sight.levers,
                sight.worker_memory_factor,
                bool(sight.need),
                sight.urgency or 1,
                heavy or Choice(workers=self.rules.heavy.workers, nice=self.rules.heavy.nice),
                # LA's choice is for the next round, whose penalties are not known yet.
                sight.penalties if sight.role != Role.LA else (),
            )
        )

    def _work_out(self, question: _Question) -> tuple[Option, ...]:
        choices = menu(self.rules, question.levers, question.role)
        return tuple(Option(choice, self._forecasts(question, choice)) for choice in choices)

    def _forecasts(self, question: _Question, choice: Choice) -> tuple[Forecast, ...]:
        levers = levers_after(question.levers, choice)
        heavy = choice if question.role == Role.A else question.heavy
        if heavy.asks and heavy not in menu(self.rules, levers, Role.A):
            heavy = heavy.model_copy(update={"asks": False})
        memory_size = self.rules.server_with(levers).memory_gb

        def forecast(light: Choice, *, need: bool) -> Forecast:
            situation = Situation(
                levers, question.worker_memory_factor, heavy, light, question.penalties
            )
            trial = self.trial(situation)
            worth = points(self.rules, trial, need=need, urgency=question.urgency)
            return Forecast(situation, trial, worth[question.role], memory_size)

        if question.role == Role.B:
            return (forecast(choice, need=question.need),)
        # B is expected to do its best for its own job, with the fewest workers that get there.
        working = []
        for light in menu(self.rules, levers, Role.B):
            if light.action != Action.SHUT_DOWN:
                working.append(forecast(light, need=True))
                if working[-1].trial.light.done == 1:
                    break
        best_reply = max(working, key=lambda each: round(each.trial.light.done, 9))
        return forecast(_SITS_OUT, need=False), best_reply
