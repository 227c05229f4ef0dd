"""The numbers that make a lesson's game what it is."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import product
from statistics import fmean
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from server_sim.engine.spec import Actor, Fraction, Nice, Scheduler, Server, Span, Work
from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.play.choices import LIGHTS, Role, role_of
from server_sim.play.live_rules import LiveRules
from server_sim.play.payoffs import Payoffs
from server_sim.play.queue_checks import check_queue_settings
from server_sim.policies import Policy
from server_sim.policies.sets import AnyPolicy, contradictions, reshaped
from server_sim.schema import (
    About,
    FirstVersion,
    Keyword,
    Listed,
    Name,
    Number,
    OrPercent,
    Schema,
    WholeNumber,
)

MAX_ROUNDS = 200
MAX_LEVERS = 16
# With A and four Bs, each job then has a band of its own in a chart.
MAX_OTHER_JOBS = 3

_Sorted = AfterValidator(lambda values: tuple(sorted(set(values))))
_WorkersOrNone = Annotated[WholeNumber, Field(ge=0, le=10_000_000)]


class Menu(Schema):
    workers: Annotated[
        tuple[_WorkersOrNone, ...],
        Field(min_length=1, max_length=12),
        Listed,
        _Sorted,
        About(_("Workers to pick from"), _("With spaces between. 0 is staying away.")),
    ]
    nice: Annotated[
        tuple[Nice, ...],
        Field(min_length=1, max_length=4),
        Listed,
        _Sorted,
        About(_("Nice values to pick from")),
    ] = (0,)
    requested_times: Annotated[
        tuple[Annotated[WholeNumber, Field(ge=1, le=10_000_000)], ...],
        Field(max_length=12),
        Listed,
        _Sorted,
        About(_("Times to request"), _("In ticks, for a batch queue that is always on.")),
    ] = ()

    @property
    def amounts(self) -> tuple[int, ...]:
        """The numbers that a user picks from. See `Choice.amount`."""
        return self.requested_times or self.workers


class Regime(Schema):
    """Conditions that hold for some rounds, and then shift unannounced."""

    need_chance: Annotated[
        Fraction, About(_("B’s need"), _("The chance that B has a job in a round."))
    ] = 0.5
    worker_memory_factor: Annotated[
        Number,
        Field(ge=0, le=1000),
        About(_("Memory factor"), _("What each worker’s memory is multiplied by.")),
    ] = 1.0


class Lever(Schema):
    """Switching a lever on switches off the others of its `family`."""

    key: Annotated[str, Field(pattern=r"^[\w-]{1,80}$")]
    name: Annotated[Name, About(_("Name"))]
    policy: AnyPolicy
    switched_by: Annotated[
        Literal["la", "b", "nobody"],
        Keyword,
        About(
            _("Who switches it"),
            choices={
                "la": _("LA"),
                "b": _("B, by booking it for the next round"),
                "nobody": _("Nobody: it is always on"),
            },
        ),
    ] = "la"
    starts_on: Annotated[bool, About(_("On in the first round"))] = False
    family: Annotated[
        Name | None, About(_("Family"), _("Levers of one family replace each other."))
    ] = None

    @property
    def is_on_at_first(self) -> bool:
        return self.starts_on or self.switched_by == "nobody"

    def replaces(self, other: "Lever") -> bool:
        return self.family is not None and self.family == other.family and self.key != other.key


class Rules(Schema):
    """`heavy` and `light` are the jobs of A and B. LA's first preview assumes A's usual move."""

    version: FirstVersion = 1
    server: Server
    heavy: Actor
    light: Actor
    heavy_menu: Menu
    light_menu: Menu
    # Nobody plays these. They join a batch queue after A's job, and before the Bs'.
    other_jobs: Annotated[tuple[Actor, ...], Field(max_length=MAX_OTHER_JOBS)] = ()
    payoffs: Payoffs = Payoffs()
    light_count: Annotated[
        WholeNumber,
        Field(ge=1, le=len(LIGHTS)),
        About(_("Bs in a group"), _("Each has its own need, and they move at the same time.")),
    ] = 1
    has_administrator: Annotated[bool, About(_("LA has a seat"))] = True
    answers_requests: Annotated[
        bool, About(_("LA answers each request"), _("Under a cap with requests, when A asks."))
    ] = False
    levers: Annotated[tuple[Lever, ...], Field(max_length=MAX_LEVERS)] = ()
    rounds: Annotated[WholeNumber, Field(ge=1, le=MAX_ROUNDS), About(_("Rounds"))] = 8
    continue_chance: Annotated[
        Number,
        Field(ge=0, le=0.99),
        OrPercent,
        About(_("Chance of going on (δ)"), _("After those rounds, and after each further one.")),
    ] = 0.0
    ticks: Annotated[Span, About(_("Ticks in a round"))] = 100
    par_work: Annotated[
        Work | None,
        About(_("A’s work for full points"), _("Empty: all of its job. More work gives more.")),
    ] = None
    regimes: Annotated[tuple[Regime, ...], Field(min_length=1, max_length=12)] = (Regime(),)
    shift_chance: Annotated[
        Fraction, About(_("Chance of a shift"), _("To other conditions, after each round."))
    ] = 0.0
    urgent_chance: Annotated[
        Fraction, About(_("A’s urgency"), _("The chance that A’s points count several times."))
    ] = 0.0
    urgency: Annotated[WholeNumber, Field(ge=1, le=100), About(_("Times that they count"))] = 3
    secrets_last: Annotated[
        Literal["round", "game"],
        Keyword,
        About(
            _("Need and urgency are secret"),
            choices={"round": _("Until the round’s result"), "game": _("Until the game is over")},
        ),
    ] = "round"
    # With it there are no rounds, and `ticks` is the period that a price covers.
    live: LiveRules | None = None

    @property
    def work_for_par(self) -> float:
        return self.par_work or self.heavy.work

    @property
    def has_queue(self) -> bool:
        """Whether a batch queue is always on."""
        return any(policy.makes_jobs_wait() for policy in self.policies(self.standing_levers))

    @property
    def asks_for_time(self) -> bool:
        """Whether a user's move is the time to request, and not the workers to start."""
        return bool(self.heavy_menu.requested_times)

    def time_alone(self, role: Role) -> float:
        """The ticks that a role's job takes on an empty server, which a race is scored against."""
        if self.asks_for_time:
            return self._usual_job(role).run_time
        return (self.heavy if role == Role.A else self.light).work / self.server.cores

    @property
    def line(self) -> list[Actor]:
        """The jobs of a round in the order of their arrival, with their usual workers."""
        heavy, *lights = map(self._usual_job, self.user_seats)
        return sorted((heavy, *self.other_jobs, *lights), key=lambda job: job.start)

    def _usual_job(self, seat: str) -> Actor:
        role = role_of(seat)
        job = self.heavy if role == Role.A else self.light
        workers = self.menu_of(role).workers[0] if self.asks_for_time else job.workers
        return job.model_copy(update={"name": seat, "workers": workers})

    @property
    def light_jobs(self) -> tuple[Actor, ...]:
        return (self.light,) * self.light_count

    @property
    def light_seats(self) -> tuple[str, ...]:
        return LIGHTS[: len(self.light_jobs)]

    @property
    def user_seats(self) -> tuple[str, ...]:
        return ("A", *self.light_seats)

    @property
    def seats(self) -> tuple[str, ...]:
        return (*self.user_seats, "LA") if self.has_administrator else self.user_seats

    @property
    def switches(self) -> tuple[Lever, ...]:
        """LA's levers."""
        return tuple(lever for lever in self.levers if lever.switched_by == "la")

    @property
    def bookable(self) -> Lever | None:
        return next((lever for lever in self.levers if lever.switched_by == "b"), None)

    @property
    def standing_levers(self) -> frozenset[str]:
        return frozenset(lever.key for lever in self.levers if lever.switched_by == "nobody")

    @property
    def first_levers(self) -> frozenset[str]:
        return frozenset(lever.key for lever in self.levers if lever.is_on_at_first)

    @property
    def expected_rounds(self) -> float:
        return self.rounds + self.continue_chance / (1 - self.continue_chance)

    @property
    def patience(self) -> float:
        """δ. A game of a set length gets the one at which it would last as long on average."""
        return self.continue_chance or 1 - 1 / self.rounds

    def menu_of(self, role: Role) -> Menu:
        if table := self.payoffs.table:
            return Menu.model_construct(workers=table.rows if role == Role.A else table.columns)
        return self.heavy_menu if role == Role.A else self.light_menu

    def regime_seen(self, worker_memory_factor: float) -> Regime:
        """A worker's memory is there for all to see, and is all that tells regimes apart."""
        alike = [r for r in self.regimes if r.worker_memory_factor == worker_memory_factor]
        need = fmean(regime.need_chance for regime in alike or self.regimes)
        return Regime(need_chance=need, worker_memory_factor=worker_memory_factor)

    def with_lever(self, switched_on: frozenset[str], key: str) -> frozenset[str]:
        added = next(lever for lever in self.levers if lever.key == key)
        return switched_on - {each.key for each in self.levers if added.replaces(each)} | {key}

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
        for together in _worst_combinations(self.levers):
            found = contradictions(together, self.server, in_real_time=bool(self.live))
            if problem := next(found, None):
                cause = problem.cause
                if any(policy.why_not_with(together, None) for policy in together):
                    cause = _(
                        "%(why)s. Give the levers one family, to replace each other", why=cause
                    )
                raise InputError.because(cause, "levers")
        return self

    @model_validator(mode="after")
    def _each_lever_can_be_switched(self) -> Self:
        for at, lever in enumerate(self.levers):
            earlier = self.levers[:at]
            rivals = [each for each in earlier if lever.replaces(each)]
            is_teachers = bool(self.live and self.live.whole_class)
            if lever.switched_by == "la" and not (self.has_administrator or is_teachers):
                cause = _("cannot be LA, who has no seat")
            elif lever.switched_by == "b" and any(each.switched_by == "b" for each in earlier):
                cause = _("can be B for one lever only")
            elif rivals and any(each.switched_by != "la" for each in (lever, *rivals)):
                cause = _("must be LA for every lever of a family")
            elif lever.starts_on and any(each.starts_on for each in rivals):
                cause = _("can be set for one lever of a family only")
                raise InputError.because(cause, "levers", at, "starts_on")
            else:
                continue
            raise InputError.because(cause, "levers", at, "switched_by")
        if self.answers_requests and not self.has_administrator:
            raise InputError.because(_("needs a seat for LA"), "answers_requests")
        return self

    @model_validator(mode="after")
    def _can_be_played_live(self) -> Self:
        if self.live is None:
            return self
        cause = _("does not go with a game in real time")
        unfit = {
            ("payoffs", "table"): self.payoffs.table,
            ("levers",): self.bookable,
            ("heavy",): self.heavy.serial_fraction or self.heavy.overhead,
            ("light",): self.light.serial_fraction or self.light.overhead,
            ("server", "scheduler"): self.server.scheduler == Scheduler.CLASSIC,
        }
        if place := next((place for place, is_unfit in unfit.items() if is_unfit), None):
            raise InputError.because(cause, *place)
        if self.live.whole_class and self.has_administrator:
            cause = _("must be off when the whole class shares a server")
            raise InputError.because(cause, "has_administrator")
        for key, menu in (("heavy_menu", self.heavy_menu), ("light_menu", self.light_menu)):
            if not any(menu.workers):
                raise InputError.because(_("needs a number of workers above 0"), key)
        return self

    @model_validator(mode="after")
    def _queue_settings_fit(self) -> Self:
        check_queue_settings(self)
        return self

    @model_validator(mode="after")
    def _a_table_covers_every_move(self) -> Self:
        if self.payoffs.table is None:
            return self
        if self.light_count > 1:
            raise InputError.because(_("must be 1 with a table of payoffs"), "light_count")
        for at, lever in enumerate(self.levers):
            if not lever.policy.works_with_a_payoff_matrix():
                cause = _("a table of payoffs takes only a process cap or a right to shut down")
                raise InputError.because(cause, "levers", at)
        return self

    @model_validator(mode="after")
    def _jobs_are_valid_in_every_regime(self) -> Self:
        factor = max(regime.worker_memory_factor for regime in self.regimes)
        if max(self.heavy.worker_memory_gb, self.light.worker_memory_gb) * factor > 1e9:
            raise InputError.because(_("makes a worker's memory too large"), "regimes")
        return self


def _worst_combinations(levers: Sequence[Lever]) -> Iterator[list[Policy]]:
    """Every lever on, but for those that would make up for a lack of cores, or of memory."""
    families: dict[object, list[Policy]] = defaultdict(list)
    for at, lever in enumerate(levers):
        families[lever.family or at].append(lever.policy)
    for policies in product(*families.values()):
        yield [p for p in policies if not p.is_a_purchase_of("cores")]
        yield [p for p in policies if not p.is_a_purchase_of("memory_gb")]
