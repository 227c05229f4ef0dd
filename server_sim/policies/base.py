"""The base class of policies, and the registry of their kinds."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator

from server_sim.engine.limits import Limits
from server_sim.engine.spec import Actor, Price, Server
from server_sim.errors import InputError
from server_sim.i18n import Phrase, wording
from server_sim.i18n import phrase as _
from server_sim.schema import About, Keyword, Name, Schema, keyword
from server_sim.schema.keys import is_key, summary_from, title_from, unknown_name

Right = Literal["asks_for_more", "on_demand", "shuts_down"]

_KINDS: dict[str, type["Policy"]] = {}
_PLAIN = (str, int, float)


class Policy(Schema):
    """A rule on the server. Subclass it with a `kind` of its own, and files and forms know it.

    A subclass defines `restrict` or `reshape`, and may define `describe`.

    Attributes:
        kind: The name that files give the policy, in lower case.
        applies_to: The role or user that it covers, or None for everyone.
        price: What it costs the administrator for each period.
    """

    title: ClassVar[Phrase]
    summary: ClassVar[Phrase]
    # What a form starts from.
    example: ClassVar[Mapping[str, object]] = {}
    # The key of an actor that uses the right which this policy grants.
    right: ClassVar[Right | None] = None
    # Whether two of this kind for the same user would leave it open which holds.
    is_exclusive: ClassVar[bool] = False
    needs_real_time: ClassVar[bool] = False

    kind: Annotated[str, Keyword]
    applies_to: Annotated[
        Name | None, About(_("Applies to"), _("A role or a user. Empty: everyone."))
    ] = None
    price: Annotated[Price, About(_("Price"), _("For each period or round."))] = 0.0

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        super().__pydantic_init_subclass__(**options)
        kind = cls.model_fields["kind"].default
        if not is_key(kind):
            raise TypeError(
                f'{cls.__name__} needs a kind in lower case, as in kind: str = "my_rule"'
            )
        # A notebook defines a class again each time that its cell is run.
        known = _KINDS.get(kind, cls)
        if (known.__module__, known.__name__) != (cls.__module__, cls.__name__):
            raise TypeError(
                f"{cls.__name__} needs a kind of its own: {known.__name__} has {kind!r}"
            )
        if taken := [key for key in cls.model_fields if hasattr(Policy, key)]:
            raise TypeError(f"{cls.__name__} cannot have a field called {taken[0]}")
        if (cls.restrict, cls.reshape) == (
            Policy.restrict,
            Policy.reshape,
        ) and not cls.needs_real_time:
            raise TypeError(f"{cls.__name__} would do nothing: give it restrict or reshape")
        cls.title = _phrased(vars(cls).get("title") or title_from(kind))
        cls.summary = _phrased(vars(cls).get("summary") or summary_from(cls.__doc__) or cls.title)
        _KINDS[kind] = cls

    def describe(self) -> Phrase | str:
        """Returns one sentence for someone who has to live under the policy."""
        return self.summary

    def in_words(self) -> Phrase:
        """Returns `describe` as a phrase that can be translated."""
        try:
            return _phrased(self.describe())
        except Exception as error:
            raise failure_of(self, error) from error

    def __hash__(self) -> int:
        # A plugin's fields may hold lists.
        return hash(tuple(each for each in vars(self).values() if isinstance(each, _PLAIN)))

    def reshape(self, server: Server) -> Server:
        """Returns the `server` as it is under this policy, such as with more cores."""
        return server

    def restrict(self, limits: Limits, actors: Sequence[Actor]) -> None:
        """Writes this policy into `limits`, for the `actors` that it covers."""

    def caution(self, others: Sequence["Policy"], server: Server | None) -> Phrase | None:
        """Returns why it may not do what was meant, beside `others` on the reshaped `server`."""
        return None

    def why_not_with(self, others: Sequence["Policy"], server: Server | None) -> Phrase | None:
        """Returns why it must be refused, beside `others` on the reshaped `server`."""
        return None

    @property
    def price_per_period(self) -> float:
        """What the policy costs for each period, with any cores or memory that it buys."""
        return self.price

    def price_of_arrival(self, actor: Actor) -> float:
        """Returns what it costs when this covered `actor` arrives."""
        return 0.0

    def overlaps(self, other: "Policy") -> bool:
        """Returns whether some user may be covered by both this policy and the `other`."""
        return self.applies_to == other.applies_to or None in (self.applies_to, other.applies_to)

    def covers(self, actor: Actor) -> bool:
        """Returns whether the policy applies to this `actor`."""
        return self.applies_to is None or self.applies_to in (actor.owner, actor.role)

    @property
    def who(self) -> Phrase | str:
        """Whom it applies to, as words for a sentence."""
        return self.applies_to or _("each user")

    # What the game asks of a policy, so that it needs to know none by name. A plugin cannot have
    # a field with a method's name, so these have names that no field would.

    def gives_right(self, right: Right) -> bool:
        """Whether it lets a user make the move with this name."""
        return False

    def is_a_restriction(self) -> bool:
        """False for a policy that only buys something, or gives users a further move."""
        return True

    def is_a_purchase_of(self, resource: Literal["cores", "memory_gb"]) -> bool:
        """Whether it resizes the server, and leaves it no less of this resource."""
        return False

    def is_a_penalty_for_overuse(self) -> bool:
        """Whether it caps a user because of what they have used before."""
        return False

    def makes_jobs_wait(self) -> bool:
        """Whether it is a batch queue."""
        return False

    def works_with_a_payoff_matrix(self) -> bool:
        """Whether it has a meaning in a lesson that has a table of payoffs and no engine."""
        return False

    def waits_for_an_answer(self) -> bool:
        """Whether LA gets to grant or refuse a user's request under it."""
        return False

    def buys_cores_by_itself(self) -> bool:
        """Whether it buys cores for late jobs without anyone's move."""
        return False

    def workers_after_cap(self, asked: int) -> int:
        """How many workers run when a user with one job starts this many."""
        return asked

    def nice_after_floor(self, asked: int) -> int:
        """The nice value that a job gets when its user chooses this one."""
        return asked

    def count_reserved_cores(self) -> int:
        """The cores that only the covered users can use."""
        return 0

    def count_on_demand_cores(self) -> int:
        """The cores of the extra server that a covered user may open."""
        return 0

    def price_of_one_use(self) -> float:
        """What LA pays each time that a user opens the extra server."""
        return 0.0

    def price_of_asking(self) -> float:
        """The points that a request costs the user who makes it."""
        return 0.0

    def when_it_shuts_down(self) -> Literal["at_once", "next_period"] | None:
        """When a user's shutdown takes effect, or None if it gives no right to one."""
        return None

    def scaled_for_groups(self, groups: int) -> "Policy":
        """The policy for a server that this many groups share, each bringing its own cores."""
        return self


def failure_of(policy: Policy, error: Exception) -> InputError:
    """For an error in one of its methods, which may be a plugin's."""
    why = error.problems[0].render() if isinstance(error, InputError) else repr(error)
    return InputError.because(_("the policy %(kind)s failed: %(why)s", kind=policy.kind, why=why))


def _phrased(words: Phrase | str) -> Phrase:
    return words if isinstance(words, Phrase) else wording(words)


def _nobody(applies_to: object) -> None:
    if applies_to is not None:
        raise InputError.because(_("must be empty: this policy changes the whole server"))


ForEveryone = Annotated[None, BeforeValidator(_nobody)]


def policy_kinds(*, in_real_time: bool = False) -> dict[str, type[Policy]]:
    """Lists the known policies, with those of any plugins.

    Args:
        in_real_time: Whether to include those that work only in a live game.

    Returns:
        Each class by its kind.
    """
    return {kind: each for kind, each in _KINDS.items() if in_real_time or not each.needs_real_time}


def parse_policy(data: object) -> Policy:
    """Builds a policy from plain data.

    Args:
        data: A dict with a `kind` and that kind's keys. A `Policy` is returned as it is.

    Returns:
        An instance of the class with that kind.

    Raises:
        InputError: If the kind is unknown, or a value is not valid.

    Example:
        >>> parse_policy({"kind": "core_cap", "cores": 16}).cores
        16
    """
    if isinstance(data, Policy):
        return data
    kinds = policy_kinds(in_real_time=True)
    fields = data if isinstance(data, dict) else {}
    kind = next((keyword(value) for key, value in fields.items() if keyword(key) == "kind"), None)
    if isinstance(kind, str) and kind in kinds:
        policy = kinds[kind].parse(data)
        policy.in_words()  # If that fails, it is better now than in front of a class.
        return policy
    cause = unknown_name(kind, kinds)
    raise InputError.because(cause, "kind")
