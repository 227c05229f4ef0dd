"""How a real machine divides its cores among those who want them, by the engine's rule."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from server_sim.engine.records import Lane
from server_sim.engine.schedulers import KERNEL_WEIGHTS, share_out
from server_sim.machines.sample import Sample, Sharing


class Claim(NamedTuple):
    """Some of a user's workers. They can use `most` cores."""

    user: str
    login: Hashable
    nice: int
    workers: float
    most: float


def claims_in(sample: Sample) -> list[Claim]:
    """Whoever leaves cores idle is held back by something else, and would take no more."""
    return [
        Claim(
            user=use.user,
            login=(use.user, login),
            nice=use.nice,
            workers=use.workers / use.logins,
            most=(use.wanted_cores if sample.is_full else use.cores) / use.logins,
        )
        for use in sample.uses
        for login in range(use.logins)
        if use.workers > 0
    ]


def divide(cores: float, claims: Sequence[Claim], sharing: Sharing) -> list[float]:
    """Returns the cores that each claim gets: equally among groups, and by nice within each."""
    lanes = [_lane(each.most, each.workers * KERNEL_WEIGHTS[each.nice + 20]) for each in claims]
    members: dict[Hashable, list[int]] = defaultdict(list)
    for index, claim in enumerate(claims):
        members[{"logins": claim.login, "users": claim.user}.get(sharing)].append(index)
    groups = [_lane(sum(lanes[at].demand for at in own), 1) for own in members.values()]
    share_out(cores, groups, list(range(len(groups))), len(groups))
    for group, own in zip(groups, members.values(), strict=True):
        share_out(group.cores, lanes, own, sum(lanes[at].weight for at in own))
    return [lane.cores for lane in lanes]


def cores_by_user(cores: float, claims: Sequence[Claim], sharing: Sharing) -> dict[str, float]:
    found: dict[str, float] = defaultdict(float)
    for claim, given in zip(claims, divide(cores, claims, sharing), strict=True):
        found[claim.user] += given
    return found


def _lane(demand: float, weight: float) -> Lane:
    return Lane(user=0, worker_weight=0, demand=demand, weight=weight)
