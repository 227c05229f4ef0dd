"""Dividing the whole server: first each reservation, and then the cores that everyone shares."""

from math import inf

from server_sim.engine.records import CLASSIC, LINUX, PER_USER, TOLERANCE, Machine, User
from server_sim.engine.schedulers import classic, linux, per_user, share_out


def divide_cores(m: Machine) -> None:
    """Sets each running lane's `cores`."""
    state, shared = m.state, len(m.pools) - 1
    user_count, lane_count = _list_entitled(m) if shared > 0 else (0, 0)
    users, lanes = m.entitled_users[:user_count], m.entitled_lanes[:lane_count]
    for pool in range(shared):
        _divide(m, pool, users, lanes)
        for index in lanes:
            lane = m.lanes[index]
            user = m.users[lane.user]
            lane.reserved += lane.cores
            user.room = max(0.0, user.room - lane.cores)
    _divide(m, shared, m.present[: state.present_count], m.running[: state.running_count])
    for index in lanes:
        m.lanes[index].cores += m.lanes[index].reserved
        m.lanes[index].reserved = 0.0


def may_use(m: Machine, pool: int, lane: int) -> bool:
    return pool == len(m.pools) - 1 or m.is_entitled[pool * len(m.lanes) + lane]


def _divide(m: Machine, pool: int, users: list[int], lanes: list[int]) -> None:
    cores = m.pools[pool]
    if cores == 0:
        for index in lanes:
            m.lanes[index].cores = 0.0
        return
    weight, lowest_cap = 0.0, inf
    for index in users:
        user = m.users[index]
        # Few users change at an event, so the others' claims stand.
        if user.room != user.room_at_claim or user.has_reservation:
            _make_claim(m, user, pool)
        weight, lowest_cap = weight + user.weight_of_lanes, min(lowest_cap, user.level_at_cap)
    if m.state.scheduler == CLASSIC:
        level = classic(m, cores, users)
    elif m.state.scheduler == PER_USER:
        level = per_user(m, cores, users)
    else:
        level = linux(m, cores, lanes, weight)
    if level >= lowest_cap or m.state.scheduler == CLASSIC:
        for index in users:
            if level > m.users[index].level_at_cap * (1 + TOLERANCE):
                _mark_capped(m, m.users[index])


def _make_claim(m: Machine, user: User, pool: int) -> None:
    """A lane claims a core for each busy worker that has none yet, within its user's cap."""
    own, wanted, weight = m.running[user.first : user.end], 0.0, 0.0
    for index in own:
        lane = m.lanes[index]
        unserved = lane.busy - lane.reserved
        lane.demand = unserved if unserved > 1e-12 and may_use(m, pool, index) else 0.0
        lane.weight = lane.demand * lane.worker_weight
        wanted += lane.demand
        weight += lane.weight
    user.demand, user.weight_of_lanes = wanted, weight
    user.level_at_cap, user.room_at_claim = inf, user.room
    if wanted > user.room + TOLERANCE:
        user.demand = user.level_at_cap = user.room
        if m.state.scheduler == LINUX:
            # Here lanes compete directly, so each is given its part of the cap as its own limit.
            user.level_at_cap = share_out(user.room, m.lanes, own, weight)
            for index in own:
                m.lanes[index].demand = m.lanes[index].cores


def _mark_capped(m: Machine, user: User) -> None:
    """The user's lanes would have had more but for the cap."""
    for index in m.running[user.first : user.end]:
        m.lanes[index].was_capped |= m.lanes[index].weight > 0
    # So that they are not marked again for as long as this claim stands.
    user.level_at_cap = inf


def _list_entitled(m: Machine) -> tuple[int, int]:
    """Lists the users who may use some reservation, and their lanes. Returns how many of each."""
    user_count = lane_count = 0
    for index in m.present[: m.state.present_count]:
        user = m.users[index]
        if user.has_reservation:
            m.entitled_users[user_count] = index
            user_count += 1
            for lane in m.running[user.first : user.end]:
                m.entitled_lanes[lane_count] = lane
                lane_count += 1
    return user_count, lane_count
