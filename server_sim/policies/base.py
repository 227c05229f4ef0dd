from abc import abstractmethod
from collections.abc import Sequence
from typing import Annotated, ClassVar

from pydantic import BeforeValidator, SerializeAsAny

from server_sim.engine.limits import Limits
from server_sim.engine.spec import Actor, Price
from server_sim.errors import InputError
from server_sim.schema import Keyword, Name, Schema, keyword, nearest
from server_sim.text import Phrase
from server_sim.text import phrase as _


class Policy(Schema):
    """A rule for everyone, or for the role or user in `applies_to`, at a price per period."""

    title: ClassVar[Phrase]

    kind: Annotated[str, Keyword]
    applies_to: Name | None = None
    price: Price = 0.0

    @abstractmethod
    def restrict(self, limits: Limits, actors: Sequence[Actor]) -> None:
        """Write this policy into `limits`, for the actors that it covers."""

    @abstractmethod
    def describe(self) -> Phrase:
        """One sentence for someone who has to live under it."""

    def cost(self, periods: float, actors: Sequence[Actor]) -> float:
        """What it costs over a run, given the covered actors that arrived."""
        return self.price * periods

    def covers(self, actor: Actor) -> bool:
        return self.applies_to is None or self.applies_to in (actor.owner, actor.role)

    @property
    def who(self) -> Phrase | str:
        return self.applies_to or _("each user")


def policy_kinds() -> dict[str, type[Policy]]:
    return {str(each.model_fields["kind"].default): each for each in Policy.__subclasses__()}


def parse_policy(data: object) -> Policy:
    if isinstance(data, Policy):
        return data
    kinds = policy_kinds()
    fields = data if isinstance(data, dict) else {}
    kind = next((keyword(value) for key, value in fields.items() if keyword(key) == "kind"), None)
    if isinstance(kind, str) and kind in kinds:
        return kinds[kind].parse(data)
    if isinstance(kind, str) and (suggestion := nearest(kind, kinds)):
        cause = _("unknown policy; did you mean “%(kind)s”?", kind=suggestion)
    else:
        cause = _("must be one of %(kinds)s", kinds=", ".join(kinds))
    raise InputError.because(cause, "kind")


AnyPolicy = Annotated[SerializeAsAny[Policy], BeforeValidator(parse_policy)]
