"""Who plays, and what a move is."""

from enum import StrEnum
from functools import lru_cache
from typing import Annotated, Any

from pydantic import Field

from server_sim.schema import FirstVersion, Schema


class Role(StrEnum):
    A = "A"
    B = "B"
    LA = "LA"


# A group has a seat for each role, and may have up to three more for B.
LIGHTS = ("B", "B2", "B3", "B4")
USERS = ("A", *LIGHTS)
SEATS = (*USERS, "LA")
# A turn has the name of its seat, but for the extra one in which LA answers a request.
ANSWER = "answer"

SeatName = Annotated[str, Field(pattern=r"^(A|B[234]?|LA)$")]
TurnName = Annotated[str, Field(pattern=r"^(A|B[234]?|LA|answer)$")]


def seat_of(turn: str) -> str:
    return Role.LA.value if turn == ANSWER else turn


def role_of(turn: str) -> Role:
    return Role.B if turn in LIGHTS else Role(seat_of(turn))


class Action(StrEnum):
    """What a move does.

    Attributes:
        RUN: A or B runs a job with some workers.
        ON_DEMAND: B runs its job on an extra server.
        SHUT_DOWN: B stops the server.
        KEEP: LA leaves the rules as they are.
        SWITCH_ON: LA switches a lever on.
        SWITCH_OFF: LA switches a lever off.
        GRANT: LA grants a request for more cores.
        REFUSE: LA refuses it.
    """

    RUN = "run"
    ON_DEMAND = "on_demand"
    SHUT_DOWN = "shut_down"
    KEEP = "keep"
    SWITCH_ON = "switch_on"
    SWITCH_OFF = "switch_off"
    GRANT = "grant"
    REFUSE = "refuse"


class Choice(Schema):
    """One move. A bot returns the `choice` of one of its options.

    Attributes:
        action: What the move does.
        workers: The workers to start, with the action "run".
        nice: Their nice value.
        asks: Whether the user asks for their cap to be lifted.
        lever: The lever that LA switches, or the one that B books for the next round.
        requested_time: The ticks to request of a batch queue, in a lesson that asks for that.
    """

    action: Action = Action.RUN
    workers: Annotated[int, Field(strict=True)] = 0
    nice: Annotated[int, Field(strict=True)] = 0
    asks: Annotated[bool, Field(strict=True)] = False
    lever: Annotated[str, Field(max_length=80)] = ""
    requested_time: Annotated[int, Field(strict=True)] = 0

    @property
    def amount(self) -> int:
        """The number that the user picked: the requested time if there is one, or the workers."""
        return self.requested_time or self.workers

    def to_json(self) -> dict[str, Any]:
        """Returns it as plain data. It skips pydantic, since each socket message has several."""
        return {**vars(self), "action": self.action.value}

    def booking(self, lever: str) -> "Choice":
        """Returns the same move of B's, which also books this `lever`."""
        return self if lever == self.lever else self.model_copy(update={"lever": lever})

    def turn_of(self, seat: str) -> str:
        """Returns the turn that this move takes for `seat`. LA's answer is a turn of its own."""
        is_an_answer = seat == Role.LA and self.action in (Action.GRANT, Action.REFUSE)
        return ANSWER if is_an_answer else seat


@lru_cache(maxsize=4096)
def choice_of(
    action: str, workers: int, nice: int, asks: int, lever: str, requested_time: int = 0
) -> Choice:
    """A stored move. The same few come again and again."""
    return Choice(
        action=Action(action),
        workers=workers,
        nice=nice,
        asks=bool(asks),
        lever=lever,
        requested_time=requested_time,
    )


class Reply(Schema):
    to: Choice
    play: Choice


class Plan(Schema):
    """What B will play, for some of the moves that A may make."""

    version: FirstVersion = 1
    replies: Annotated[tuple[Reply, ...], Field(max_length=100)] = ()

    def reply_to(self, move: Choice) -> Choice | None:
        return next((reply.play for reply in self.replies if reply.to == move), None)
