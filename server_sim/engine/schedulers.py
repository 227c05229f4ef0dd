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


def share_out(cores: float, claims: Sequence[Lane | User], among: list[int], total: float) -> float:
    """Divides cores by weight, and gives no claim more than its demand: weighted max-min fairness.

    `total` is the sum of the claims' weights. What a satisfied claim cannot use goes to the others.
    Returns the level, which is the cores for each unit of weight. It is infinite if cores are left.
    """
    level = cores / total if total > 0 else 0.0
    while True:
        spare, unsatisfied = cores, 0.0
        for index in among:
            claim = claims[index]
            if level * claim.weight >= claim.demand:
                claim.cores = claim.demand
                spare -= claim.demand
            else:
                claim.cores = level * claim.weight
                unsatisfied += claim.weight
        if unsatisfied == 0:
            return inf if spare > TOLERANCE else level
        if spare / unsatisfied <= level * (1 + 1e-14):
            return level
        level = spare / unsatisfied


def linux(m: Machine, cores: float, lanes: list[int], weight: float) -> float:
    """Every worker on the server competes by its weight."""
    return share_out(cores, m.lanes, lanes, weight)


def per_user(m: Machine, cores: float, users: list[int]) -> float:
    """Users compete as equals, and then each user's workers compete for that user's cores."""
    level = share_out(cores, m.users, users, float(len(users)))
    for index in users:
        user = m.users[index]
        share_out(user.cores, m.lanes, m.running[user.first : user.end], user.weight_of_lanes)
    return level


def classic(m: Machine, cores: float, users: list[int]) -> float:
    """Blackboard arithmetic: a job gets its share in whole cores, and at least one.

    Users who would pass their cap are held at it, and the others divide what is left.
    """
    for index in users:
        m.users[index].level_at_cap = inf
    has_held_more = True
    while has_held_more:
        has_held_more, spare, weight = False, cores, 0.0
        for index in users:
            user = m.users[index]
            if user.level_at_cap < inf:
                spare -= user.room
            else:
                weight += user.weight_of_lanes
        for index in users:
            user = m.users[index]
            if user.level_at_cap == inf:
                has_held_more |= _give_whole_cores(m, user, max(0.0, spare), weight)
    return inf


def _give_whole_cores(m: Machine, user: User, cores: float, total_weight: float) -> bool:
    """Returns whether the user had to be held at their cap."""
    own, given = m.running[user.first : user.end], 0.0
    for index in own:
        lane = m.lanes[index]
        lane.cores = 0.0
        if lane.weight > 0:
            # The nudge keeps a share of exactly 8 cores from flooring to 7.
            lane.cores = max(1.0, (lane.weight / total_weight * cores + TOLERANCE) // 1)
        given += lane.cores
    if given <= user.room + TOLERANCE:
        return False
    user.level_at_cap = user.room / user.weight_of_lanes
    for index in own:
        m.lanes[index].cores = user.room * m.lanes[index].weight / user.weight_of_lanes
    return True
