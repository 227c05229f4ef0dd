"""What an administrator asks of a log."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, ValidationError, model_validator

from server_sim.engine.spec import Capacity, Cores, Fraction, Gpus, Server
from server_sim.errors import InputError
from server_sim.i18n import Phrase, numeral
from server_sim.i18n import phrase as _
from server_sim.schema import (
    About,
    FirstVersion,
    Keyword,
    Listed,
    Number,
    Schema,
    WholeNumber,
    keyword,
)
from server_sim.schema.messages import problems_in
from server_sim.traces.advice.policy_families import FAMILIES, PolicyFamily
from server_sim.traces.advice.queue_families import CURRENT, QUEUE_FAMILIES, QueueFamily
from server_sim.traces.log import ReadReport
from server_sim.traces.replaying.queue import QueuePlan
from server_sim.traces.setup import Setup

Model = Literal["sharing", "queue"]
ALL_FAMILIES: dict[str, PolicyFamily | QueueFamily] = {**FAMILIES, **QUEUE_FAMILIES}

_SPELLINGS = {
    **{str(keyword(str(each.title))): name for name, each in ALL_FAMILIES.items()},
    **{name.replace("per_user", "fair_share"): name for name in FAMILIES},
    **{name: name for name in ALL_FAMILIES},
}


def family_named(name: str) -> str:
    """By its key, or by its title on the page."""
    if (written := str(keyword(name))) not in _SPELLINGS:
        raise InputError.because(_("must be one of %(kinds)s", kinds=", ".join(ALL_FAMILIES)))
    return _SPELLINGS[written]


def model_of(name: str) -> Model:
    return "queue" if name in QUEUE_FAMILIES else "sharing"


def what_the_log_lacks(name: str, account: ReadReport) -> Phrase | None:
    """Why this family cannot be tried on the log, if it cannot."""
    if name == "user_gpu_limit" and not account.has_gpus:
        return _("a limit on GPUs needs a log with GPUs")
    if name in FAMILIES and FAMILIES[name].needs_memory and not account.has_memory:
        return _("a memory cap needs a log with memory")
    return None


FamilyName = Annotated[str, AfterValidator(family_named)]


class OwnRule(Schema):
    """One of the families, at a value of the asker's choosing."""

    name: FamilyName
    value: Annotated[WholeNumber, Field(ge=0, le=1_000_000)] = 0

    @model_validator(mode="after")
    def _can_be_set(self) -> Self:
        family = ALL_FAMILIES[self.name]
        if bool(self.value) != bool(family.setting):
            cause = _("this rule needs a value") if family.setting else _("this rule has no value")
            raise InputError.because(cause, "value")
        try:
            if isinstance(family, PolicyFamily):
                family.policies(Server(cores=1), self.value)
            else:
                family.plan(QueuePlan(True, False, 1), self.value).policy()
        except ValidationError as error:
            raise InputError.because(problems_in(error)[0].cause, "value") from None
        return self


class AdviceRequest(Schema):
    """What an administrator asks of a job log.

    Attributes:
        cores: The server's cores. By default they come from the log.
        memory_gb: Its memory. By default it comes from the log.
        gaming_factor: What heavy users would multiply their workers by, to get ahead.
        light_weight: How much the light users count, from 0 to 1. At 0.5 both groups count alike.
        on_demand_price: The price of a rented core, as a multiple of one's own.
        heavy_count: How many of the largest users are heavy. By default, the fewest who do half
            the work.
        policies: The names of the families of policy to try. By default, all are tried.
        own_rule: One more rule to try: a family's `name`, and the `value` of its parameter.
        model: "queue" replays a batch queue, and "sharing" a server on which all jobs run at once.
            By default it is that of the rules that are named, or else "sharing".
        now: What the site runs now, which every rule is measured against.
        gpus: The GPUs of a cluster that is one pool. By default, the most in use at once.
    """

    version: FirstVersion = 1
    cores: Annotated[Cores | None, About(_("Cores"))] = None
    memory_gb: Annotated[Capacity | None, About(_("Memory (GB)"), _("Empty: no limit."))] = None
    gaming_factor: Annotated[
        Number,
        Field(ge=1, le=100),
        About(_("Gaming"), _("What heavy users would multiply their workers by, to get ahead.")),
    ] = 4.0
    light_weight: Annotated[
        Fraction,
        About(_("Weight of the light users"), _("From 0 to 1. At 0.5 both groups count the same.")),
    ] = 0.5
    on_demand_price: Annotated[
        Number,
        Field(ge=0, le=1000),
        About(_("Price on demand"), _("The price of a rented core, as a multiple of your own.")),
    ] = 3.0
    heavy_count: Annotated[
        Annotated[WholeNumber, Field(ge=1, le=100_000)] | None,
        About(
            _("Heavy users"), _("How many count as heavy. Empty: the fewest who do half the work.")
        ),
    ] = None
    policies: Annotated[tuple[FamilyName, ...], Field(max_length=30), Listed] = ()
    own_rule: OwnRule | None = None
    model: Annotated[Model | None, Keyword] = None
    now: Setup = Setup()
    gpus: Annotated[Gpus | None, About(_("GPUs"))] = None

    @model_validator(mode="after")
    def _is_of_one_model(self) -> Self:
        model = self.model or next(map(model_of, self._rules_named), None)
        if other := next((name for name in self._rules_named if model_of(name) != model), None):
            causes = {
                "queue": _("“%(name)s” is a rule for a batch queue", name=other),
                "sharing": _("“%(name)s” is a rule for a server with no queue", name=other),
            }
            place = "policies" if other in self.policies else "own_rule"
            raise InputError.because(causes[model_of(other)], place)
        return self

    @property
    def _rules_named(self) -> list[str]:
        return [*self.policies, *([self.own_rule.name] if self.own_rule else [])]

    @property
    def baseline(self) -> str:
        """The family that the site runs now."""
        if self.model == "queue":
            return CURRENT
        return "per_user" if self.now.fair_share else "linux"

    def with_a_model(self, otherwise: Model) -> Self:
        """Returns it with its `model` stated: that of the rules that it names, or `otherwise`."""
        model = self.model or next(map(model_of, self._rules_named), otherwise)
        return self.model_copy(update={"model": model})

    def check_fits(self, account: ReadReport) -> None:
        """Raises `InputError` if the request does not fit the log that this `account` describes."""
        if self.heavy_count and self.heavy_count >= account.users:
            cause = _("must be fewer than the log’s %(users)s users", users=numeral(account.users))
            raise InputError.because(cause, "heavy_count")
        if (rule := self.own_rule) is None:
            return
        if lacking := what_the_log_lacks(rule.name, account):
            raise InputError.because(lacking, "own_rule")
        if rule.name == "reservation" and rule.value >= (cores := self.cores or account.cores):
            cause = _("must be fewer than the server’s %(cores)s cores", cores=numeral(cores))
            raise InputError.because(cause, "own_rule")
