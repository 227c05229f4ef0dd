"""How cores are divided. `share_out` is the rule, and the three schedulers apply it."""

from collections.abc import Sequence
from math import inf

from server_sim.engine.records import CLASSIC, PER_USER, TOLERANCE, Lane, Machine, User

# sched_prio_to_weight in the Linux kernel, for nice -20 to 19.
KERNEL_WEIGHTS = (
    *(88761, 71755, 56483, 46273, 36291, 29154, 23254, 18705, 14949, 11916),
    *(9548, 7620, 6100, 4904, 3906, 3121, 2501, 1991, 1586, 1277),
    *(1024, 820, 655, 526, 423, 335, 272, 215, 172, 137),
    *(110, 87, 70, 56, 45, 36, 29, 23, 18, 15),
)
CLASSIC_WEIGHTS = tuple(1024 / 1.25**nice for nice in range(-20, 20))


def share_out(cores: float, claims: Sequence[Lane | User], among: list[int]) -> float:
    """Weighted max-min fairness: each claim gets cores by its `pull`, up to its `most`.

    The level, in cores for each unit of pull, rises until the cores are used up. What a full claim
    cannot take goes to the others. It returns the level, which is infinite if cores are left over.
    """
    level, full_before = 0.0, -1
    while True:
        spare, pull, full = cores, 0.0, 0
        for index in among:
            claim = claims[index]
            claim.got = level * claim.pull
            if claim.got >= claim.most:
                claim.got = claim.most
                spare -= claim.most
                full += 1
            else:
                pull += claim.pull
        if pull == 0:
            return inf if spare > TOLERANCE else level
        if full == full_before:
            return level
        level, full_before = max(level, spare / pull), full


def linux(m: Machine, cores: float) -> None:
    """Every worker on the server competes by its weight. A user's cap lowers what theirs can get."""
    for index in m.present[: m.state.present_count]:
        user = m.users[index]
        user.level_at_cap = inf
        if user.most > user.room + TOLERANCE:
            own = m.running[user.first : user.end]
            user.level_at_cap = share_out(user.room, m.lanes, own)
            for lane in own:
                m.lanes[lane].most = m.lanes[lane].got
    level = share_out(cores, m.lanes, m.running[: m.state.running_count])
    _mark_capped(m, level)


def per_user(m: Machine, cores: float) -> None:
    """Users compete as equals, and then each user's workers compete for that user's cores."""
    present = m.present[: m.state.present_count]
    for index in present:
        user = m.users[index]
        user.pull, user.level_at_cap = 1.0, inf
        if user.most > user.room + TOLERANCE:
            user.most = user.level_at_cap = user.room
    level = share_out(cores, m.users, present)
    for index in present:
        user = m.users[index]
        share_out(user.got, m.lanes, m.running[user.first : user.end])
    _mark_capped(m, level)


def classic(m: Machine, cores: float) -> None:
    """The essay's rule: a job gets its share in whole cores, and at least one.

    Users who would pass their cap are held at it, and the others divide what is left.
    """
    present = m.present[: m.state.present_count]
    for index in present:
        m.users[index].level_at_cap = inf
    has_held_more = True
    while has_held_more:
        has_held_more, spare, pull = False, cores, 0.0
        for index in present:
            user = m.users[index]
            if user.level_at_cap < inf:
                spare -= user.room
            else:
                pull += user.pull
        for index in present:
            user = m.users[index]
            if user.level_at_cap == inf and user.pull > 0:
                has_held_more |= _give_whole_cores(m, user, max(0.0, spare), pull)
    _mark_capped(m, inf)


def _give_whole_cores(m: Machine, user: User, cores: float, total_pull: float) -> bool:
    """Returns whether the user had to be held at their cap."""
    own, given = m.running[user.first : user.end], 0.0
    for index in own:
        lane = m.lanes[index]
        if lane.wanted > 0:
            # The nudge keeps a share of exactly 8 cores from flooring to 7.
            lane.got = max(1.0, (lane.pull / total_pull * cores + TOLERANCE) // 1)
            given += lane.got
    if given <= user.room + TOLERANCE:
        return False
    user.level_at_cap = user.room / user.pull
    for index in own:
        m.lanes[index].got = user.room * m.lanes[index].pull / user.pull
    return True


def divide_cores(m: Machine) -> None:
    """Sets each running lane's `cores`. Reserved cores go first, and then those that are shared."""
    state = m.state
    for pool in range(len(m.pools)):
        if m.pools[pool] == 0:
            continue
        _make_claims(m, pool)
        if state.scheduler == CLASSIC:
            classic(m, m.pools[pool])
        elif state.scheduler == PER_USER:
            per_user(m, m.pools[pool])
        else:
            linux(m, m.pools[pool])
        for index in m.running[: state.running_count]:
            lane = m.lanes[index]
            lane.cores += lane.got
            user = m.users[lane.user]
            user.room = max(0.0, user.room - lane.got)


def may_use(m: Machine, pool: int, lane: int) -> bool:
    return pool == len(m.pools) - 1 or m.is_entitled[pool * len(m.lanes) + lane]


def _make_claims(m: Machine, pool: int) -> None:
    """A lane wants one core for each busy worker that earlier pools have not served."""
    for user_index in m.present[: m.state.present_count]:
        user = m.users[user_index]
        most = pull = 0.0
        for index in m.running[user.first : user.end]:
            lane = m.lanes[index]
            wanted = lane.busy - lane.cores
            if wanted < 1e-12 or not may_use(m, pool, index):
                wanted = 0.0
            lane.wanted = lane.most = wanted
            lane.pull, lane.got = wanted * lane.weight, 0.0
            most += wanted
            pull += lane.pull
        user.most, user.pull = most, pull


def _mark_capped(m: Machine, level: float) -> None:
    """Notes the lanes that would have had more at this `level` but for their user's cap."""
    for user_index in m.present[: m.state.present_count]:
        user = m.users[user_index]
        if level > user.level_at_cap * (1 + TOLERANCE):
            for index in m.running[user.first : user.end]:
                m.lanes[index].was_capped |= m.lanes[index].wanted > 0
