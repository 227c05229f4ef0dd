"""What each move would do, worked out from one role's sight alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from statistics import fmean
from typing import Any

from pydantic_core import to_json

from server_sim.engine.limits import Penalty
from server_sim.play.choices import ANSWER, USERS, Action, Choice, Role
from server_sim.play.first_step import FirstStep
from server_sim.play.hints import Hints
from server_sim.play.rounds import awaits_answer, levers_after, menu, ways_to_work
from server_sim.play.rules import Rules
from server_sim.play.scoring import points
from server_sim.play.trials import Reason, Situation, Trial, Trials
from server_sim.play.visibility import Observation

_SITS_OUT = Choice()


@dataclass(frozen=True)
class Forecast:
    situation: Situation
    trial: Trial
    points: float
    memory_size_gb: float | None

    @cached_property
    def effects(self) -> dict[str, Any]:
        """What the moves do to the cores and the memory, with no word of what that is worth.

        Whatever is zero or empty is left out, since a form can have a hundred of these.
        """
        trial = self.trial
        first = trial.first_step or FirstStep({}, {}, 0.0)
        jobs = {
            seat: _without_blanks(
                workers=job.workers,
                cores=first.cores.get(seat),
                memory_gb=first.memory_gb.get(seat),
                is_on_demand=job.reason == Reason.ON_DEMAND,
                wait=round(job.wait, 2),
                is_turned_away=job.reason == Reason.TURNED_AWAY,
            )
            for seat, job in zip(USERS, (trial.heavy, *trial.lights), strict=False)
        }
        return _without_blanks(
            jobs=jobs,
            schedule=[vars(slot) for slot in trial.schedule],
            lost_cores=first.lost_cores,
            heavy_ends_early=trial.heavy_ends_first,
            kept_out=max(0, self.situation.heavy.workers - trial.heavy.workers),
            penalised=sorted({each.user for each in trial.penalties if each.tier}),
        )

    @cached_property
    def json(self) -> dict[str, Any]:
        trial = self.trial
        jobs = zip(self.effects["jobs"].items(), (trial.heavy, *trial.lights), strict=True)
        return self.effects | {
            "points": round(self.points, 3),
            "memory_gb": round(trial.peak_memory_gb, 1),
            "memory_size_gb": self.memory_size_gb,
            "penalised": self.effects.get("penalised", []),
            "moves": {"A": self.situation.heavy.to_json()},
            "jobs": {
                seat: told
                | {
                    "done": round(job.done, 4),
                    "workers": job.workers,
                    "nice": job.nice,
                    "ticks": job.ticks,
                }
                for (seat, told), job in jobs
            },
        }


def _without_blanks(**values: object) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value}


@dataclass(frozen=True)
class Option:
    """A legal move, with forecasts of what it would bring.

    A and LA get two forecasts: one if no B has a job, and one if every B has. A lone B gets one,
    which is certain. One of several Bs gets two: alone, and with all the Bs doing the same.

    Attributes:
        choice: The move.
        forecasts: What it would bring.
        if_refused: The same if the move is a request, and LA refuses it.
    """

    choice: Choice
    forecasts: tuple[Forecast, ...]
    if_refused: tuple[Forecast, ...] = ()

    @cached_property
    def points(self) -> float:
        """The mean of the forecasts' points."""
        return round(fmean(each.points for each in (*self.forecasts, *self.if_refused)), 6)

    @cached_property
    def json(self) -> dict[str, Any]:
        """The option as plain data, for a browser."""
        return {
            "choice": self.choice.to_json(),
            "forecasts": [forecast.json for forecast in self.forecasts],
            "if_refused": [round(forecast.points, 3) for forecast in self.if_refused],
        }


@dataclass(frozen=True)
class PreviewRequest:
    role: Role
    is_an_answer: bool
    levers: frozenset[str]
    worker_memory_factor: float
    need: bool
    urgency: int
    heavy: Choice
    is_refused: bool
    penalties: tuple[Penalty, ...]

    def menu(self, rules: Rules) -> tuple[Choice, ...]:
        return menu(rules, self.levers, ANSWER if self.is_an_answer else self.role)


class Previewer:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.trial = Trials(rules)
        self.answer = lru_cache(maxsize=256)(self._work_out)
        # LAs under different levers weigh many of the same changes.
        self._outlook = lru_cache(maxsize=4096)(self._look_ahead)

    def options(self, sight: Observation, last_heavy_move: Choice | None) -> tuple[Option, ...]:
        return self.answer(self.question(sight, last_heavy_move))

    def question(self, sight: Observation, last_heavy_move: Choice | None) -> PreviewRequest:
        """LA's forecasts assume that A repeats its latest move. A request is answered first."""
        assert sight.role is not None
        rules, role = self.rules, sight.role
        made = sight.moves.get(Role.A) if role != Role.A else None
        is_open = bool(made and awaits_answer(rules, sight.levers, made))
        is_an_answer = role == Role.LA and is_open and ANSWER not in sight.moves
        # LA's levers are for the next round, whose penalties are not known yet.
        is_for_now = role != Role.LA or is_an_answer
        return PreviewRequest(
            role,
            is_an_answer,
            sight.levers,
            sight.worker_memory_factor,
            role == Role.B and bool(sight.need),
            sight.urgency or 1,
            # A's own forecasts assume no move of A's.
            _SITS_OUT if role == Role.A else made or last_heavy_move or _usual_move(rules),
            role != Role.A and sight.is_refused,
            _as_the_first_b(sight) if is_for_now else (),
        )

    def _work_out(self, question: PreviewRequest) -> tuple[Option, ...]:
        def option(choice: Choice) -> Option:
            forecasts = self._forecasts(question, choice)
            if question.role != Role.A or not awaits_answer(self.rules, question.levers, choice):
                return Option(choice, forecasts)
            refused = self._forecasts(replace(question, is_refused=True), choice)
            return Option(choice, forecasts, refused)

        return tuple(map(option, question.menu(self.rules)))

    def _forecasts(self, question: PreviewRequest, choice: Choice) -> tuple[Forecast, ...]:
        rules = self.rules
        levers = levers_after(rules, question.levers, choice)
        heavy = choice if question.role == Role.A else question.heavy
        if heavy.asks and heavy not in menu(rules, levers, Role.A):
            heavy = heavy.model_copy(update={"asks": False})
        is_refused = heavy.asks and (question.is_refused or choice.action == Action.REFUSE)
        settled = replace(question, levers=levers, heavy=heavy, is_refused=is_refused)
        return self._outlook(settled, choice.booking("") if question.role == Role.B else None)

    def _look_ahead(self, question: PreviewRequest, own: Choice | None) -> tuple[Forecast, ...]:
        """`question` holds all that a move settles, but for B's `own`."""
        rules, levers, heavy = self.rules, question.levers, question.heavy
        memory_size = rules.server_with(levers).memory_gb
        count = rules.light_count - 1

        def forecast(light: Choice, others: Choice, *, need: bool) -> Forecast:
            conditions = levers, question.worker_memory_factor
            situation = Situation(
                *conditions,
                heavy,
                light,
                question.penalties,
                (others,) * count,
                question.is_refused,
            )
            trial = self.trial(situation)
            worth = points(rules, trial, need=need, urgency=question.urgency)
            return Forecast(situation, trial, worth[question.role], memory_size)

        if own:
            company = (_SITS_OUT, own) if count else (_SITS_OUT,)
            return tuple(forecast(own, others, need=question.need) for others in company)
        # B is expected to do its best for its own job, with the fewest workers that get there.
        working = []
        for light in ways_to_work(rules, levers, Role.B):
            if light.action != Action.SHUT_DOWN:
                working.append(forecast(light, light, need=True))
                is_enough = working[-1].trial.light.done == 1 and not rules.asks_for_time
                if is_enough and rules.payoffs.scored_on == "work":
                    break
        best_reply = max(
            working, key=lambda each: round(points(rules, each.trial, need=True, urgency=1)["B"], 9)
        )
        return forecast(_SITS_OUT, _SITS_OUT, need=False), best_reply


def _usual_move(rules: Rules) -> Choice:
    """The one on A's menu that is nearest to its job as given."""
    options, job = rules.menu_of(Role.A), rules.heavy
    workers = min(options.workers, key=lambda count: abs(count - job.workers))
    nice = min(options.nice, key=lambda value: abs(value - job.nice))
    time = min(options.requested_times, default=0)
    return Choice(workers=workers, nice=nice if workers else 0, requested_time=time)


def _as_the_first_b(sight: Observation) -> tuple[Penalty, ...]:
    """The Bs differ in their penalties alone, so each can be previewed as the first."""
    if sight.role != Role.B or sight.seat in (None, "A", "B", "LA"):
        return sight.penalties
    swapped = {"B": str(sight.seat), sight.seat: "B"}
    return tuple(replace(each, user=swapped.get(each.user, each.user)) for each in sight.penalties)


@lru_cache(maxsize=32)
def previewer_for(stored_rules: str) -> Previewer:
    """Shared by every room that plays by the same numbers."""
    return Previewer(Rules.model_validate_json(stored_rules))


def always_needs(rules: Rules) -> bool:
    """If B always has a job, the forecast in which it has none is not shown."""
    return all(regime.need_chance == 1 for regime in rules.regimes)


def as_hinted(option: Option, hints: Hints) -> dict[str, Any]:
    """An option for a browser, with no more in it than the room's hints allow."""
    if hints == Hints.POINTS:
        return option.json
    effects = {"forecasts": [each.effects for each in option.forecasts]}
    return {"choice": option.choice.to_json()} | (effects if hints == Hints.EFFECTS else {})


def options_as_json(questions: Sequence[tuple[str, PreviewRequest, Hints]]) -> list[bytes]:
    """Each question comes with its stored rules, and its room's hints."""
    return [
        to_json([as_hinted(option, hints) for option in previewer_for(rules).answer(question)])
        for rules, question, hints in questions
    ]
