"""The numbers that make a lesson's game what it is."""

from collections.abc import Collection, Iterator, Sequence
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from server_sim.engine.spec import Actor, Fraction, Nice, Server, Span, Work
from server_sim.errors import InputError
from server_sim.policies import AnyPolicy, MoreCapacity, Policy
from server_sim.policies.sets import contradictions, reshaped
from server_sim.schema import FirstVersion, Keyword, Name, Number, Schema, WholeNumber
from server_sim.text import phrase as _

MOST_ROUNDS = 200
MOST_LEVERS = 16

_Sorted = AfterValidator(lambda values: tuple(sorted(set(values))))
_WorkersOrNone = Annotated[WholeNumber, Field(ge=0, le=10_000_000)]


class Menu(Schema):
    workers: Annotated[tuple[_WorkersOrNone, ...], Field(min_length=1, max_length=12), _Sorted]
    nice: Annotated[tuple[Nice, ...], Field(min_length=1, max_length=4), _Sorted] = (0,)


class Regime(Schema):
    """Conditions that hold for some rounds, and then shift unannounced."""

    need_chance: Fraction = 0.5
    worker_memory_factor: Annotated[Number, Field(ge=0, le=1000)] = 1.0


class Lever(Schema):
    key: Annotated[str, Field(pattern=r"^[\w-]{1,80}$")]
    name: Name
    policy: AnyPolicy


class Rules(Schema):
    """`heavy` and `light` are the jobs of A and B. LA's first preview assumes `heavy` as it is."""

    version: FirstVersion = 1
    server: Server
    heavy: Actor
    light: Actor
    heavy_menu: Menu
    light_menu: Menu
    levers: Annotated[tuple[Lever, ...], Field(max_length=MOST_LEVERS)] = ()
    rounds: Annotated[WholeNumber, Field(ge=1, le=MOST_ROUNDS)] = 8
    ticks: Span = 100
    # The work for which A gets 10 points, if not its whole job. It lets scores compare across jobs.
    par_work: Work | None = None
    regimes: Annotated[tuple[Regime, ...], Field(min_length=1, max_length=12)] = (Regime(),)
    shift_chance: Fraction = 0.0
    urgent_chance: Fraction = 0.0
    urgency: Annotated[WholeNumber, Field(ge=1, le=100)] = 3
    secrets_last: Annotated[Literal["round", "game"], Keyword] = "round"

    @property
    def work_for_par(self) -> float:
        return self.par_work or self.heavy.work

    @property
    def light_jobs(self) -> tuple[Actor, ...]:
        return (self.light,)

    def policies(self, switched_on: Collection[str]) -> tuple[Policy, ...]:
        return tuple(lever.policy for lever in self.levers if lever.key in switched_on)

    def server_with(self, switched_on: Collection[str]) -> Server:
        return reshaped(self.server, self.policies(switched_on))

    @model_validator(mode="after")
    def _any_levers_can_be_on_together(self) -> Self:
        policies = [lever.policy for lever in self.levers]
        if len({lever.key for lever in self.levers}) < len(policies):
            raise InputError.because(_("two levers have the same key"), "levers")
        if any(policy.applies_to not in (None, "A", "B") for policy in policies):
            raise InputError.because(_("a lever applies to A, to B or to everyone"), "levers")
        for together in _worst_combinations(policies):
            if problem := next(contradictions(together, self.server), None):
                raise InputError.because(problem.cause, "levers")
        return self

    @model_validator(mode="after")
    def _jobs_are_valid_in_every_regime(self) -> Self:
        factor = max(regime.worker_memory_factor for regime in self.regimes)
        if max(self.heavy.worker_memory_gb, self.light.worker_memory_gb) * factor > 1e9:
            raise InputError.because(_("makes a worker's memory too large"), "regimes")
        return self


def _worst_combinations(policies: Sequence[Policy]) -> Iterator[list[Policy]]:
    """Every lever on, but for those that would make up for a lack of cores, or of memory."""
    yield [p for p in policies if not (isinstance(p, MoreCapacity) and p.cores >= 0)]
    yield [p for p in policies if not (isinstance(p, MoreCapacity) and p.memory_gb >= 0)]
