"""The three ways to divide one pool of cores. `share_out` is the rule behind the first two."""

from collections.abc import Sequence
from math import inf

from server_sim.engine.records import TOLERANCE, Lane, Machine, User

# sched_prio_to_weight in the Linux kernel, for nice -20 to 19.
KERNEL_WEIGHTS = (
    *(88761, 71755, 56483, 46273, 36291, 29154, 23254, 18705, 14949, 11916),
    *(9548, 7620, 6100, 4904, 3906, 3121, 2501, 1991, 1586, 1277),
    *(1024, 820, 655, 526, 423, 335, 272, 215, 172, 137),
    *(110, 87, 70, 56, 45, 36, 29, 23, 18, 15),
)
CLASSIC_WEIGHTS = tuple(1024 / 1.25**nice for nice in range(-20, 20))


def share_out(cores: float, claims: Sequence[Lane | User], among: list[int], pull: float) -> float:
    """Weighted max-min fairness: each claim gets cores by its `pull`, up to its `most`.

    `pull` is the sum over the claims. What a full claim cannot take goes to the others, so the
    level, in cores for each unit of pull, rises. It returns that, or infinity if cores are left.
    """
    level = cores / pull if pull > 0 else 0.0
    while True:
        spare, pull = cores, 0.0
        for index in among:
            claim = claims[index]
            if level * claim.pull >= claim.most:
                claim.cores = claim.most
                spare -= claim.most
            else:
                claim.cores = level * claim.pull
                pull += claim.pull
        if pull == 0:
            return inf if spare > TOLERANCE else level
        if spare / pull <= level * (1 + 1e-14):
            return level
        level = spare / pull


def linux(m: Machine, cores: float, lanes: list[int], pull: float) -> float:
    """Every worker on the server competes by its weight."""
    return share_out(cores, m.lanes, lanes, pull)


def per_user(m: Machine, cores: float, users: list[int]) -> float:
    """Users compete as equals, and then each user's workers compete for that user's cores."""
    level = share_out(cores, m.users, users, float(len(users)))
    for index in users:
        user = m.users[index]
        share_out(user.cores, m.lanes, m.running[user.first : user.end], user.pull_of_lanes)
    return level


def classic(m: Machine, cores: float, users: list[int]) -> float:
    """The essay's rule: a job gets its share in whole cores, and at least one.

    Users who would pass their cap are held at it, and the others divide what is left.
    """
    for index in users:
        m.users[index].level_at_cap = inf
    has_held_more = True
    while has_held_more:
        has_held_more, spare, pull = False, cores, 0.0
        for index in users:
            user = m.users[index]
            if user.level_at_cap < inf:
                spare -= user.room
            else:
                pull += user.pull_of_lanes
        for index in users:
            user = m.users[index]
            if user.level_at_cap == inf:
                has_held_more |= _give_whole_cores(m, user, max(0.0, spare), pull)
    return inf


def _give_whole_cores(m: Machine, user: User, cores: float, total_pull: float) -> bool:
    """Returns whether the user had to be held at their cap."""
    own, given = m.running[user.first : user.end], 0.0
    for index in own:
        lane = m.lanes[index]
        lane.cores = 0.0
        if lane.pull > 0:
            # The nudge keeps a share of exactly 8 cores from flooring to 7.
            lane.cores = max(1.0, (lane.pull / total_pull * cores + TOLERANCE) // 1)
        given += lane.cores
    if given <= user.room + TOLERANCE:
        return False
    user.level_at_cap = user.room / user.pull_of_lanes
    for index in own:
        m.lanes[index].cores = user.room * m.lanes[index].pull / user.pull_of_lanes
    return True
