"""The schedulers that people have designed. Each picks an open stage, and executors for it."""

import math
from typing import NamedTuple

from server_sim.labs.decima.simulation.cluster import EXECUTORS, NONE, Cluster
from server_sim.labs.decima.simulation.simulator import held

FIFO, SJF_CP, FAIR, SRPT_CAP = range(4)
USUAL_WORK = 500.0


class Heuristic(NamedTuple):
    """`setting` is fair's power of the work, or SRPT's cap on a usual job that is alone.

    If it `is_sticky`, the job that the pool comes from keeps it, whatever its cap. If fair
    `is_by_room`, the job furthest below its cap goes first, and else the oldest.
    """

    kind: int
    setting: float = 0.0
    is_sticky: bool = False
    is_by_room: bool = False


def choose(c: Cluster, rule: Heuristic) -> tuple[int, int]:
    clock = c.clock[0]
    weights = 0.0
    for number in range(clock["oldest"], clock["arrived"]):
        if rule.kind == FAIR and c.jobs[number]["is_open"]:
            weights += c.jobs[number]["work"] ** rule.setting
    best, lowest, its_room = NONE, math.inf, 0
    for number in range(clock["oldest"], clock["arrived"]):
        job = c.jobs[number]
        if not job["is_open"]:
            continue
        # Of equal ranks, the oldest job wins.
        room, rank = EXECUTORS, job["work"] if rule.kind == SJF_CP else 0.0
        if rule.kind == FAIR:
            room = math.ceil(EXECUTORS * job["work"] ** rule.setting / weights - 1e-9) - held(
                c, number
            )
            rank = (EXECUTORS - room) * rule.is_by_room
        elif rule.kind == SRPT_CAP:
            size = max(job["left"], 1e-9) / (USUAL_WORK * clock["unit"] * clock["open_jobs"])
            room, rank = math.ceil(rule.setting * math.sqrt(size)) - held(c, number), job["left"]
        if rule.kind >= FAIR and number == clock["source"] and (rule.is_sticky or room > 0):
            room, rank = EXECUTORS if rule.is_sticky else room, -1.0
        elif rule.kind == SRPT_CAP and room <= 0:
            room, rank = EXECUTORS, rank + 1e12
        if room > 0 and rank < lowest:
            best, lowest, its_room = number, rank, room
    if best == NONE:
        return NONE, EXECUTORS
    return _stage_of(c, best, rule.kind == SJF_CP), its_room


def _stage_of(c: Cluster, number: int, by_critical_path: bool) -> int:
    """One that can run before one that cannot, and then the first."""
    best, highest = NONE, -1.0
    for at in range(c.jobs[number]["first_stage"], c.jobs[number]["last_stage"]):
        stage = c.stages[at]
        rank = 1e12 * (stage["parents_left"] == 0) + stage["path"] * by_critical_path
        if stage["is_open"] and rank > highest:
            best, highest = at, rank
    return best
