"""Playing as a classmate once did: in each situation, their move in the most similar one."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from server_sim.play.choices import LIGHTS, Action, Choice, Role
from server_sim.play.rules import MAX_ROUNDS
from server_sim.play.visibility import Observation


class RecordedMove(BaseModel):
    """A move, with what its player knew at the time."""

    round: int
    levers: tuple[str, ...]
    has_job: bool
    is_urgent: bool
    # A's move, for a seat that moves after A.
    heavy: Choice | None
    was_punished: bool
    choice: Choice

    @classmethod
    def of(cls, sight: Observation, before: Observation | None, choice: Choice) -> "RecordedMove":
        """`before` is the round before, if there was one."""
        earlier = [before.moves.get(seat) for seat in LIGHTS] if before else []
        is_answering = choice.action in (Action.GRANT, Action.REFUSE)
        return cls(
            round=sight.number,
            levers=tuple(sorted(sight.levers)),
            has_job=bool(sight.role == Role.B and sight.need),
            is_urgent=sight.role == Role.A and (sight.urgency or 1) > 1,
            heavy=sight.moves.get(Role.A) if sight.role == Role.B or is_answering else None,
            was_punished=any(move and move.action == Action.SHUT_DOWN for move in earlier),
            choice=choice,
        )

    def distance_to(self, other: "RecordedMove") -> tuple[float, ...]:
        """The differences that would change a move most come first."""
        mine, theirs = (each.heavy.amount if each.heavy else 0 for each in (self, other))
        return (
            self.has_job != other.has_job,
            abs(mine - theirs),
            len(set(self.levers) ^ set(other.levers)),
            self.is_urgent != other.is_urgent,
            self.was_punished != other.was_punished,
            abs(self.round - other.round),
        )


class Recording(BaseModel):
    """It holds nothing about who the classmate is."""

    version: Literal[1] = 1
    moves: Annotated[tuple[RecordedMove, ...], Field(max_length=2 * MAX_ROUNDS)]

    def choose(
        self, sight: Observation, before: Observation | None, legal: tuple[Choice, ...]
    ) -> Choice | None:
        """None if the classmate never made a move that is legal now."""
        now = RecordedMove.of(sight, before, legal[0])
        usable = [each for each in self.moves if each.choice in legal]
        return min(usable, key=now.distance_to).choice if usable else None
