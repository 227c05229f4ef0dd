"""The cluster, from one decision to the next. `loops` compiles it; a puzzle plays it as it is.

Call `advance`. While it returns true, `assign` some of the pool to an open stage.
"""

import math

from server_sim.labs.decima.simulation.cluster import (
    EXECUTORS,
    IDLE,
    MOVING,
    NONE,
    RUNNING,
    Cluster,
)
from server_sim.labs.decima.workloads.jobs import FIRST, FRESH, LEVELS, REST

SECONDS_TO_MOVE = 2.0
# The σ of each wave's lognormal noise, from its coefficient of variation.
SPREADS = tuple(math.sqrt(math.log(1 + each**2)) for each in (0.1, 0.15, 0.3))


def advance(c: Cluster) -> bool:
    clock, due = c.clock[0], c.due
    while True:
        if clock["pool"] > 0:
            if mark_open(c) > 0:
                return True
            assign(c, NONE, clock["pool"])
        if clock["finished"] == len(c.jobs):
            return False
        arrival = (
            c.jobs[clock["arrived"]]["arrival"] if clock["arrived"] < len(c.jobs) else math.inf
        )
        at = _run_tasks_until(c, arrival)
        if due[at] == math.inf and clock["finished"] < clock["arrived"]:
            # Nothing else would ever wake them.
            for each in range(EXECUTORS):
                _unbind(c, each)
            _offer_the_idle(c, NONE)
        elif arrival <= due[at]:
            clock["now"] = arrival
            while clock["arrived"] < len(c.jobs) and c.jobs[clock["arrived"]]["arrival"] <= arrival:
                clock["arrived"] += 1
            _offer_the_idle(c, NONE)
        else:
            clock["now"], due[at] = due[at], math.inf
            if c.executors[at]["doing"] == MOVING:
                _arrive(c, at)
            else:
                _leave_its_stage(c, at)


def assign(c: Cluster, stage: int, count: int) -> None:
    """With no stage, they idle."""
    clock = c.clock[0]
    row = clock["exhausted"]
    count = (
        min(count, clock["pool"])
        if stage == NONE
        else min(count, clock["pool"], unclaimed(c, stage))
    )
    c.promises[row, clock["promised"] : clock["promised"] + count] = stage
    clock["promised"] += count
    if stage != NONE:
        c.stages[stage]["claimed"] += count
        c.jobs[c.stages[stage]["job"]]["coming"] += count
        if clock["source"] != NONE:
            c.jobs[clock["source"]]["leaving"] += count
    clock["pool"] -= count
    if clock["pool"] == 0:
        _end_the_round(c)


def unclaimed(c: Cluster, stage: int) -> int:
    count: int = c.stages[stage]["unstarted"] - c.stages[stage]["claimed"]
    return max(count, 0)


def held(c: Cluster, number: int) -> int:
    """The executors that a job has or will have, but for the pool."""
    job, clock = c.jobs[number], c.clock[0]
    pool = clock["pool"] if number == clock["source"] else 0
    count: int = job["bound"] + job["coming"] - job["leaving"] - pool
    return count


def mark_open(c: Cluster) -> int:
    """A stage is open if it has unclaimed tasks and its parents have none. Counts such jobs."""
    clock, stages, count = c.clock[0], c.stages, 0
    for number in range(clock["oldest"], clock["arrived"]):
        job = c.jobs[number]
        job["is_open"] = 0
        if job["stages_left"] == 0:
            continue
        for at in range(job["last_stage"] - 1, job["first_stage"] - 1, -1):
            stage = stages[at]
            stage["is_open"] = stage["unstarted"] > stage["claimed"]
            if stage["is_open"]:
                job["is_open"] = 1
                for edge in range(stage["first_child"], stage["last_child"]):
                    stages[c.children[edge]]["is_open"] = 0
        count += job["is_open"]
    clock["open_jobs"] = count
    return count


def _run_tasks_until(c: Cluster, arrival: float) -> int:
    """Most events only start a stage's next task. Returns the first executor to do more."""
    due, executors, stages = c.due, c.executors, c.stages
    while True:
        at = 0
        for each in range(1, EXECUTORS):
            if due[each] < due[at]:
                at = each
        stage = stages[executors[at]["stage"]]
        if due[at] >= arrival or executors[at]["doing"] != RUNNING or stage["unstarted"] == 0:
            return at
        c.clock[0]["now"] = due[at]
        stage["unfinished"] -= 1
        _start_a_task(c, at, REST)


def _start_a_task(c: Cluster, at: int, wave: int) -> None:
    number = c.executors[at]["stage"]
    stage = c.stages[number]
    job = c.jobs[stage["job"]]
    level, size = 1, max(job["bound"], LEVELS[0])
    while size > LEVELS[level]:
        level += 1
    part = (size - LEVELS[level - 1]) / (LEVELS[level] - LEVELS[level - 1])
    seconds = (1 - part) * c.seconds[number, wave, level - 1] + part * c.seconds[
        number, wave, level
    ]
    uniform = c.noise[(stage["first_task"] - stage["unstarted"]) % len(c.noise)]
    stage["unstarted"] -= 1
    job["unstarted"] -= 1
    job["left"] -= stage["mean"]
    _keep_busy(c, at, seconds * math.exp(SPREADS[wave] * (uniform - SPREADS[wave] / 2)))


def _keep_busy(c: Cluster, at: int, seconds: float) -> None:
    clock = c.clock[0]
    c.due[at] = clock["now"] + seconds
    if clock["logged"] < len(c.log):
        entry, executor = c.log[clock["logged"]], c.executors[at]
        entry["executor"], entry["stage"] = at, executor["stage"]
        entry["is_a_move"] = executor["doing"] == MOVING
        entry["start"], entry["end"] = clock["now"], c.due[at]
        clock["logged"] += 1


def _leave_its_stage(c: Cluster, at: int) -> None:
    clock, executor = c.clock[0], c.executors[at]
    number = executor["stage"]
    stage, job_number = c.stages[number], executor["job"]
    pool = stage["executors"]
    stage["unfinished"] -= 1
    stage["executors"] -= 1
    executor["free_at"] = clock["now"]
    has_unlocked = stage["unfinished"] == 0 and _finish(c, number)
    if stage["promises_kept"] < stage["promises"]:
        _keep_a_promise(c, at, number)
    elif has_unlocked:
        _idle(c, at)
    else:
        clock["pool"], clock["source"], clock["exhausted"], clock["asker"] = (
            pool,
            job_number,
            number,
            at,
        )
    if has_unlocked:
        _offer_the_idle(c, job_number)


def _finish(c: Cluster, number: int) -> bool:
    """Whether a child can now run."""
    clock, stage, has_unlocked = c.clock[0], c.stages[number], False
    for edge in range(stage["first_child"], stage["last_child"]):
        child = c.stages[c.children[edge]]
        child["parents_left"] -= 1
        has_unlocked = has_unlocked or child["parents_left"] == 0
    job = c.jobs[stage["job"]]
    job["stages_left"] -= 1
    if job["stages_left"] == 0:
        job["finish"] = clock["now"]
        clock["finished"] += 1
        while clock["oldest"] < clock["arrived"] and c.jobs[clock["oldest"]]["stages_left"] == 0:
            clock["oldest"] += 1
        for each in range(EXECUTORS):
            if c.executors[each]["job"] == stage["job"] and c.executors[each]["doing"] == IDLE:
                _unbind(c, each)
    return has_unlocked


def _offer_the_idle(c: Cluster, job: int) -> None:
    clock = c.clock[0]
    clock["pool"], clock["source"], clock["exhausted"] = 0, job, NONE
    for each in range(EXECUTORS):
        clock["pool"] += c.executors[each]["job"] == job and c.executors[each]["doing"] == IDLE


def _end_the_round(c: Cluster) -> None:
    clock = c.clock[0]
    promised, clock["promised"] = clock["promised"], 0
    if clock["exhausted"] != NONE:
        c.stages[clock["exhausted"]]["promises"] = promised
        _keep_a_promise(c, clock["asker"], clock["exhausted"])
        return
    kept = 0
    for each in range(EXECUTORS):
        if c.executors[each]["job"] == clock["source"] and c.executors[each]["doing"] == IDLE:
            _go_to(c, each, c.promises[-1, kept])
            kept += 1


def _keep_a_promise(c: Cluster, at: int, exhausted: int) -> None:
    c.stages[exhausted]["promises_kept"] += 1
    _go_to(c, at, c.promises[exhausted, c.stages[exhausted]["promises_kept"] - 1])


def _go_to(c: Cluster, at: int, target: int) -> None:
    own = c.executors[at]["job"]
    if target == NONE:
        _idle(c, at)
        return
    if own != NONE:
        c.jobs[own]["leaving"] -= 1
    c.stages[target]["claimed"] -= 1
    c.jobs[c.stages[target]["job"]]["coming"] -= 1
    _take_up(c, at, target)


def _arrive(c: Cluster, at: int) -> None:
    executor = c.executors[at]
    stage = c.stages[executor["stage"]]
    stage["claimed"] -= 1
    executor["job"], executor["free_at"] = stage["job"], -1.0
    c.jobs[stage["job"]]["coming"] -= 1
    c.jobs[stage["job"]]["bound"] += 1
    _take_up(c, at, executor["stage"])


def _take_up(c: Cluster, at: int, target: int) -> None:
    executor = c.executors[at]
    if c.stages[target]["unstarted"] == 0:
        target = _something_else(c, executor["job"])
    if target == NONE or (
        c.stages[target]["job"] == executor["job"] and c.stages[target]["parents_left"] > 0
    ):
        _idle(c, at)
        return
    stage = c.stages[target]
    executor["stage"] = target
    if stage["job"] == executor["job"]:
        executor["doing"] = RUNNING
        stage["executors"] += 1
        _start_a_task(c, at, FIRST if executor["free_at"] == c.clock[0]["now"] else FRESH)
    else:
        _unbind(c, at)
        executor["doing"] = MOVING
        stage["claimed"] += 1
        c.jobs[stage["job"]]["coming"] += 1
        _keep_busy(c, at, SECONDS_TO_MOVE)


def _something_else(c: Cluster, own: int) -> int:
    """A stage of its own job that can run, or else any that is open."""
    if own != NONE:
        for at in range(c.jobs[own]["first_stage"], c.jobs[own]["last_stage"]):
            if c.stages[at]["parents_left"] == 0 and unclaimed(c, at) > 0:
                return at
    mark_open(c)
    for number in range(c.clock[0]["oldest"], c.clock[0]["arrived"]):
        for at in range(c.jobs[number]["first_stage"], c.jobs[number]["last_stage"]):
            if c.jobs[number]["is_open"] and c.stages[at]["is_open"]:
                return at
    return NONE


def _idle(c: Cluster, at: int) -> None:
    executor = c.executors[at]
    executor["doing"] = IDLE
    if executor["job"] != NONE and c.jobs[executor["job"]]["unstarted"] == 0:
        _unbind(c, at)


def _unbind(c: Cluster, at: int) -> None:
    if c.executors[at]["job"] != NONE:
        c.jobs[c.executors[at]["job"]]["bound"] -= 1
        c.executors[at]["job"] = NONE
