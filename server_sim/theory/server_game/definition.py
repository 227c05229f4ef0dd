"""A scenario as a game: its largest job is A's, and each of the others is a B's."""

import math
from collections.abc import Sequence
from typing import Annotated, Self

from pydantic import Field, model_validator

from server_sim.engine.spec import Actor, Fraction, Nice, WhenMemoryIsFull, Work, Workers
from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.play.choices import USERS, Choice, Role
from server_sim.play.rounds import menu
from server_sim.play.rules import MAX_LEVERS, Rules
from server_sim.policies import Policy
from server_sim.policies.sets import Policies
from server_sim.scaling import workers_that_fit
from server_sim.scenario import Scenario
from server_sim.schema import About, Listed, Number, Schema, WholeNumber
from server_sim.theory.server_game.levers import usual_levers

MAX_PROFILES = 5000
# A's usual choices, as multiples of the cores.
_MULTIPLES = (0.25, 0.5, 1, 2, 3)
# And if memory does not stop A. It takes 68 workers at nice 19 to weigh as one.
_EXCESSES = (16, 1000)
_MAX_WORKERS = 10_000_000


class SolverRules(Rules):
    other_lights: tuple[Actor, ...] = ()

    @property
    def light_jobs(self) -> tuple[Actor, ...]:
        return (self.light, *self.other_lights)

    @property
    def every_lever(self) -> frozenset[str]:
        return frozenset(lever.key for lever in self.levers)

    def menus(self) -> list[tuple[Choice, ...]]:
        """A's and each B's, with every lever on."""
        return [menu(self, self.every_lever, role) for role in (Role.A, Role.B)]

    def count_profiles(self) -> int:
        heavy, light = map(len, self.menus())
        return int(heavy * light ** len(self.light_jobs))


class ServerGame(Schema):
    """A scenario as a game, in which the users choose their workers and nice values.

    The job with the role A, or else the largest, is A's. Each other job is a B's. A round lasts the
    scenario's `ticks`, or else as long as a job needs alone.

    Attributes:
        scenario: The server and two to five jobs.
        policies: The rules in force, in place of the scenario's.
        heavy_workers: The numbers of workers that A chooses from. By default they suit the server.
        heavy_nice: The nice values that A chooses from.
        light_workers: The numbers of workers that a B chooses from. It can also stay away.
        need_chance: The probability that a B has a job in a round.
        urgent_chance: The probability that A's points count several times.
        urgency: How many times they then count.
        par_work: The work for which A gets 10 points. By default it is all of A's job.
        discount: What the next round counts (δ), when penalties reach into it.
    """

    scenario: Scenario
    policies: Policies | None = None
    heavy_workers: Annotated[
        tuple[Workers, ...],
        Field(max_length=12),
        Listed,
        About(_("A’s workers"), _("With spaces between. Empty: to suit the server.")),
    ] = ()
    heavy_nice: Annotated[
        tuple[Nice, ...], Field(min_length=1, max_length=4), Listed, About(_("A’s nice"))
    ] = (0, 10, 19)
    light_workers: Annotated[
        tuple[Workers, ...],
        Field(max_length=11),
        Listed,
        About(_("B’s workers"), _("B can also stay away. Empty: to suit the server.")),
    ] = ()
    need_chance: Annotated[
        Fraction, About(_("B’s need"), _("The chance that B has a job in a round."))
    ] = 0.5
    urgent_chance: Annotated[
        Fraction, About(_("A’s urgency"), _("The chance that A’s points count several times."))
    ] = 0.0
    urgency: Annotated[WholeNumber, Field(ge=1, le=100)] = 3
    par_work: Work | None = None
    discount: Annotated[
        Number,
        Field(ge=0, le=0.999),
        About(_("Patience (δ)"), _("What the next round counts, when penalties reach into it.")),
    ] = 0.9

    @property
    def own_policies(self) -> tuple[Policy, ...]:
        """The policies in force, with the jobs' names in the scenario's replaced by roles."""
        if self.policies is None:
            return tuple(map(self._by_role, self.scenario.policies))
        return self.policies

    def jobs(self) -> list[Actor]:
        """Returns the jobs, with A's first."""
        heavy = max(
            self.scenario.actors, key=lambda job: (job.role == "A", job.role != "B", job.work)
        )
        return [heavy, *(job for job in self.scenario.actors if job is not heavy)]

    def usual_levers(self) -> list[Policy]:
        """Returns the classroom game's usual policies, sized for this server."""
        return usual_levers(self.scenario.server, self.jobs()[0])

    def own_rules(self) -> SolverRules:
        """Returns the rules of the game under its own policies."""
        return self.rules(self.own_policies)

    def rules(self, policies: Sequence[Policy]) -> SolverRules:
        """Returns the rules of the game, with each of these `policies` as a lever."""
        heavy, light, *others = self.jobs()
        usual = {light.workers, *(self._sized((0.25, 0.5)) if len(others) < 2 else ())}
        nice = self.heavy_nice
        if not self.heavy_workers and any(p.gives_right("asks_for_more") for p in policies):
            nice = (min(nice), max(nice))  # Asking doubles each menu.
        policies = [p if p.applies_to in ("A", "B") else self._by_role(p) for p in policies]
        if len(policies) > MAX_LEVERS:
            cause = _("must have at most %(limit)s entries", limit=MAX_LEVERS)
            raise InputError.because(cause, "policies")
        rules = SolverRules.parse(
            {
                "server": self.scenario.server,
                "heavy": heavy,
                "light": light,
                "other_lights": others,
                "heavy_menu": {
                    "workers": self.heavy_workers or self._usual_for_heavy(),
                    "nice": nice,
                },
                "light_menu": {"workers": [0, *(self.light_workers or usual)]},
                "levers": [
                    {"key": str(at), "name": policy.kind, "policy": policy}
                    for at, policy in enumerate(policies)
                ],
                "ticks": self.scenario.ticks or self._usual_ticks(),
                "par_work": self.par_work,
                "regimes": [{"need_chance": self.need_chance}],
                "urgent_chance": self.urgent_chance,
                "urgency": self.urgency,
            }
        )
        if (count := rules.count_profiles()) > MAX_PROFILES:
            cause = _(
                "the users’ moves make %(count)s combinations, and the most is %(most)s",
                count=count,
                most=MAX_PROFILES,
            )
            raise InputError.because(cause, "light_workers")
        return rules

    def _usual_ticks(self) -> int:
        """Enough for any one job, with a worker on every core."""
        cores = self.scenario.server.cores
        ends = (
            job.start
            + job.overhead * (cores - 1)
            + job.work * (job.serial_fraction + (1 - job.serial_fraction) / cores)
            for job in self.scenario.actors
        )
        return min(max(1, math.ceil(round(max(ends), 6))), 10**12)

    def _sized(self, multiples: Sequence[float]) -> list[int]:
        cores = self.scenario.server.cores
        return [min(math.ceil(cores * each), _MAX_WORKERS) for each in multiples]

    def _usual_for_heavy(self) -> list[int]:
        """With the most that memory holds, alone and beside the others' jobs."""
        server, (heavy, *others) = self.scenario.server, self.jobs()
        theirs = sum(job.workers * job.worker_memory_gb + job.product_memory_gb for job in others)
        fitting = [workers_that_fit(server.resized(0, -taken), heavy) for taken in (0, theirs)]
        top = [min(count, _MAX_WORKERS) for count in fitting if count]
        if None in fitting or server.when_memory_is_full == WhenMemoryIsFull.WARN:
            top = self._sized(_EXCESSES)
        return [heavy.workers, *self._sized(_MULTIPLES), *top]

    def _by_role(self, policy: Policy) -> Policy:
        if policy.applies_to is None:
            return policy
        heavy, *light = map(policy.covers, self.jobs())
        if policy.applies_to in ("A", "B") and not heavy and not any(light):
            return policy
        if heavy and not any(light):
            return policy.model_copy(update={"applies_to": "A"})
        if not heavy and all(light):
            return policy.model_copy(update={"applies_to": "B"})
        cause = _("here a policy applies to A’s job, to all the others, or to everyone")
        raise InputError.because(cause, "policies")

    @model_validator(mode="after")
    def _makes_a_game(self) -> Self:
        if not 2 <= len(self.scenario.actors) <= len(USERS):
            cause = _("this needs two to five jobs: one for A, and one for each B")
            raise InputError.because(cause, "scenario")
        for job in self.scenario.actors:
            if job.start >= (self.scenario.ticks or math.inf):
                cause = _("“%(name)s” would start after the round has ended", name=job.name)
                raise InputError.because(cause, "scenario", "ticks")
        self.own_rules()
        return self
