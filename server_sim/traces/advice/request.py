"""What an administrator asks of a log."""

from typing import Annotated, Self

from pydantic import AfterValidator, Field, ValidationError, model_validator

from server_sim.engine.spec import Capacity, Cores, Fraction, Server
from server_sim.errors import InputError
from server_sim.i18n import numeral
from server_sim.i18n import phrase as _
from server_sim.schema import About, FirstVersion, Listed, Number, Schema, WholeNumber, keyword
from server_sim.schema.messages import problems_in
from server_sim.traces.advice.policy_families import FAMILIES
from server_sim.traces.log import ReadReport


def family_named(name: str) -> str:
    if (written := str(keyword(name)).replace("fair_share", "per_user")) not in FAMILIES:
        raise InputError.because(_("must be one of %(kinds)s", kinds=", ".join(FAMILIES)))
    return written


FamilyName = Annotated[str, AfterValidator(family_named)]


class OwnRule(Schema):
    """One of the families, at a value of the asker's choosing."""

    name: FamilyName
    value: Annotated[WholeNumber, Field(ge=0, le=1_000_000)] = 0

    @model_validator(mode="after")
    def _can_be_set(self) -> Self:
        family = FAMILIES[self.name]
        if bool(self.value) != bool(family.setting):
            cause = _("this rule needs a value") if family.setting else _("this rule has no value")
            raise InputError.because(cause, "value")
        try:
            family.policies(Server(cores=1), self.value)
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
        on_demand_price: How many times an hour on a core of one's own an hour on demand costs.
        heavy_count: How many of the largest users are heavy. By default, the fewest who do half
            the work.
        policies: The names of the families of policy to try. By default, all are tried.
        own_rule: One more rule to try: a family's `name`, and the `value` of its parameter.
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
        About(_("Price on demand"), _("How many times an hour on a core of your own it costs.")),
    ] = 3.0
    heavy_count: Annotated[
        Annotated[WholeNumber, Field(ge=1, le=100_000)] | None,
        About(
            _("Heavy users"), _("So many of the largest. Empty: the fewest who do half the work.")
        ),
    ] = None
    policies: Annotated[tuple[FamilyName, ...], Field(max_length=30), Listed] = ()
    own_rule: OwnRule | None = None

    def check_fits(self, account: ReadReport) -> None:
        """Raises `InputError` if the request does not fit the log that this `account` describes."""
        if self.heavy_count and self.heavy_count >= account.users:
            cause = _("must be fewer than the log’s %(users)s users", users=numeral(account.users))
            raise InputError.because(cause, "heavy_count")
        if (rule := self.own_rule) is None:
            return
        if FAMILIES[rule.name].needs_memory and not account.has_memory:
            raise InputError.because(_("a memory cap needs a log with memory"), "own_rule")
        if rule.name == "reservation" and rule.value >= (cores := self.cores or account.cores):
            cause = _("must be fewer than the server’s %(cores)s cores", cores=numeral(cores))
            raise InputError.because(cause, "own_rule")
