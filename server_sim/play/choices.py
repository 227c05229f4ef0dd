"""Who plays, and what a move is."""

from enum import StrEnum
from typing import Annotated

from pydantic import Field

from server_sim.schema import FirstVersion, Schema


class Role(StrEnum):
    A = "A"
    B = "B"
    LA = "LA"


class Action(StrEnum):
    RUN = "run"
    ON_DEMAND = "on_demand"
    SHUT_DOWN = "shut_down"
    KEEP = "keep"
    SWITCH_ON = "switch_on"
    SWITCH_OFF = "switch_off"


class Choice(Schema):
    """`workers`, `nice` and `asks` go with `run`, and `lever` with the two switches."""

    action: Action = Action.RUN
    workers: Annotated[int, Field(strict=True)] = 0
    nice: Annotated[int, Field(strict=True)] = 0
    asks: Annotated[bool, Field(strict=True)] = False
    lever: Annotated[str, Field(max_length=80)] = ""


class Reply(Schema):
    to: Choice
    play: Choice


class Plan(Schema):
    """What B will play, for some of the moves that A may make."""

    version: FirstVersion = 1
    replies: Annotated[tuple[Reply, ...], Field(max_length=100)] = ()

    def reply_to(self, move: Choice) -> Choice | None:
        return next((reply.play for reply in self.replies if reply.to == move), None)
