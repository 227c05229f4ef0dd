"""The actions that players can take in a live game, and the entries of its log."""

from enum import StrEnum
from typing import Annotated, NamedTuple

from pydantic import Field

from server_sim.play.choices import Role, role_of
from server_sim.schema import Schema

_Whole = Annotated[int, Field(strict=True, ge=-20, le=10_000_000)]

UserName = Annotated[str, Field(pattern=r"^(\d{1,4}\.)?(A|B[234]?|LA)$")]


class ActionKind(StrEnum):
    OPEN = "open"
    START = "start"
    DRAFT = "draft"
    PREDICT = "predict"
    ON_DEMAND = "on_demand"
    KILL = "kill"
    SHUT_DOWN = "shut_down"
    ASK = "ask"
    GRANT = "grant"
    REFUSE = "refuse"
    SWITCH_ON = "switch_on"
    SWITCH_OFF = "switch_off"


class LiveAction(Schema):
    """Each names what it is about, so one that is sent twice, or late, does nothing.

    `number` is the user's job, or for `open` the groups that now share the server. `target` is a
    lever, or the user whose request is answered.
    """

    kind: ActionKind
    number: _Whole = 0
    workers: _Whole = 0
    nice: _Whole = 0
    target: Annotated[str, Field(pattern=r"^[\w.-]{0,80}$")] = ""


class LogEntry(NamedTuple):
    """An action, done when `tick` ticks had passed."""

    tick: int
    user: str
    action: LiveAction


def user_name(seat: str, group: int | None) -> str:
    """Where groups share a server, the group's number tells their seats apart."""
    return seat if group is None else f"{group}.{seat}"


def rival_of(name: str) -> str:
    """The user whose next start this one may predict: the A or the first B of the same group."""
    group, dot, seat = name.rpartition(".")
    return group + dot + (Role.B if seat == Role.A else Role.A)


def role_of_user(name: str) -> Role:
    return role_of(name.rpartition(".")[2])
