"""Functions as a service. `loops` compiles it, and the page's race runs it as it is.

A request takes its function's latest idle pod, or queues. A function asks for a pod for each
request in its queue. A pod serves one request at a time, and goes when it has idled for a while.
"""

import math
from heapq import heappop, heappush
from typing import NamedTuple

import numpy as np

from server_sim.engine.arrays import Floats, Indices
from server_sim.labs.record_dtype import record_dtype
from server_sim.labs.scoring.simulation.scenario import NOWHERE, POD, SERVED, Records, Scenario
from server_sim.labs.scoring.simulation.scheduler import Cluster, best_node, fits, has_gpu_for

STARTING, BUSY, IDLE, GONE = range(4)
MAX_STARTING = 5
SECONDS_WITHIN_A_SITE, SECONDS_BETWEEN_SITES = 0.002, 0.04
_QUEUE = record_dtype("first last waiting starting idle is_starved")
_COUNTS = record_dtype("pods changed starved")


class _State(NamedTuple):
    """`behind` is the request after each in its queue. `changed` has the pods with a new event.

    `starved` has the functions that wait for room on a node, in order.
    """

    cluster: Cluster
    queues: Records
    behind: Indices
    busy_cpu: Floats
    pulling_until: Floats
    served: Records
    pods: Records
    changed: Indices
    starved: Indices
    counts: Records


def simulate(s: Scenario, weights: Indices) -> tuple[Records, Records]:
    """What became of each request, and the pods. No other function here allocates."""
    count = len(s.requests)
    state = _State(
        Cluster(np.zeros(len(s.nodes), s.nodes.dtype), np.where(s.cached, 0.0, np.inf), weights),
        np.zeros(len(s.functions), _QUEUE),
        np.zeros(count, np.int64),
        np.zeros(len(s.nodes)),
        np.zeros(len(s.nodes)),
        np.zeros(count, SERVED),
        np.zeros(count, POD),
        np.zeros(count, np.int64),
        np.zeros(len(s.functions), np.int64),
        np.zeros(1, _COUNTS),
    )
    state.served["node"][:] = NOWHERE
    state.queues["idle"][:] = NOWHERE
    events, request, counts, pods = [(math.inf, 0)], 0, state.counts[0], state.pods
    while request < count or events[0][0] < math.inf:
        if request < count and s.requests[request]["time"] < events[0][0]:
            _arrive(s, state, request, s.requests[request]["time"])
            request += 1
        else:
            now, pod = heappop(events)
            if pods[pod]["due"] == now:
                pods[pod]["due"] = math.inf
                if pods[pod]["doing"] == IDLE:
                    _remove(s, state, pod, now)
                else:
                    _free(s, state, pod, now)
        for at in range(counts["changed"]):
            heappush(events, (pods[state.changed[at]]["due"], state.changed[at]))
        counts["changed"] = 0
    return state.served, pods[: counts["pods"]]


def _begin(state: _State, at: int, doing: int, until: float) -> None:
    state.pods[at]["doing"], state.pods[at]["due"] = doing, until
    state.changed[state.counts[0]["changed"]] = at
    state.counts[0]["changed"] += 1


def _arrive(s: Scenario, state: _State, request: int, now: float) -> None:
    function = s.requests[request]["function"]
    queue = state.queues[function]
    pod = queue["idle"]
    # The idle pods are a stack, so if the top one has gone cold, all have.
    if pod != NOWHERE and state.pods[pod]["doing"] == IDLE:
        queue["idle"] = state.pods[pod]["below"]
        _serve(s, state, pod, request, now)
        return
    if queue["waiting"]:
        state.behind[queue["last"]] = request
    else:
        queue["first"] = request
    queue["last"] = request
    queue["waiting"] += 1
    _scale_up(s, state, function, now)


def _free(s: Scenario, state: _State, at: int, now: float) -> None:
    pod = state.pods[at]
    queue = state.queues[pod["function"]]
    if pod["doing"] == STARTING:
        queue["starting"] -= 1
    else:
        state.busy_cpu[pod["node"]] -= s.functions[pod["function"]]["cpu"]
    _drop_the_impatient(s, state, pod["function"], now)
    if queue["waiting"]:
        request = queue["first"]
        queue["first"] = state.behind[request]
        queue["waiting"] -= 1
        _serve(s, state, at, request, now)
        _scale_up(s, state, pod["function"], now)
    else:
        pod["below"], queue["idle"] = queue["idle"], at
        _begin(state, at, IDLE, now + s.keep_warm)


def _serve(s: Scenario, state: _State, at: int, request: int, now: float) -> None:
    pod, asked, served = state.pods[at], s.requests[request], state.served[request]
    function, node = s.functions[pod["function"]], s.nodes[pod["node"]]
    crowding = 1 + s.contention * state.busy_cpu[pod["node"]] / node["cpu"]
    links = s.speeds[node["site"]]
    moving = (
        function["payload"] / links[function["site"]]
        + function["data"] / links[function["data_site"]]
    )
    delay = SECONDS_WITHIN_A_SITE if node["site"] == function["site"] else SECONDS_BETWEEN_SITES
    served["node"], served["pod"], served["waiting"] = pod["node"], at, now - asked["time"]
    served["moving"] = delay + crowding * moving
    served["running"] = (
        crowding * asked["work"] * (node["gpu_slowness"] if pod["gpu"] else node["slowness"])
    )
    state.busy_cpu[pod["node"]] += function["cpu"]
    _begin(state, at, BUSY, now + served["moving"] + served["running"])


def _drop_the_impatient(s: Scenario, state: _State, function: int, now: float) -> None:
    queue = state.queues[function]
    while queue["waiting"] and now - s.requests[queue["first"]]["time"] > s.patience:
        queue["first"] = state.behind[queue["first"]]
        queue["waiting"] -= 1


def _scale_up(s: Scenario, state: _State, function: int, now: float) -> None:
    queue = state.queues[function]
    _drop_the_impatient(s, state, function, now)
    while not queue["is_starved"] and queue["starting"] < min(queue["waiting"], MAX_STARTING):
        tie_break = (state.counts[0]["pods"] + 1) * 2654435761 >> 8
        node = best_node(s, state.cluster, s.functions[function], now, tie_break)
        if node == NOWHERE:
            _starve(state, function)
        else:
            queue["starting"] += 1
            _place(s, state, function, node, now)


def _place(s: Scenario, state: _State, number: int, node: int, now: float) -> None:
    at, function, cluster = state.counts[0]["pods"], s.functions[number], state.cluster
    state.counts[0]["pods"] += 1
    pod, image = state.pods[at], function["image"]
    pod["function"], pod["node"], pod["placed"], pod["removed"] = number, node, now, math.inf
    pod["gpu"] = function["gpu"] * has_gpu_for(s, cluster, function, node)
    _claim(s, state, at, 1)
    if cluster.image_at[node, image] == math.inf:
        # A node pulls one image at a time.
        pulling = s.image_sizes[image] / s.nodes[node]["pull_speed"]
        state.pulling_until[node] = max(state.pulling_until[node], now) + pulling
        cluster.image_at[node, image] = state.pulling_until[node]
    pod["ready"] = (
        max(cluster.image_at[node, image], now)
        + function["start"] * s.nodes[node]["slowness"] ** 0.5
    )
    _begin(state, at, STARTING, pod["ready"])


def _remove(s: Scenario, state: _State, at: int, now: float) -> None:
    pod = state.pods[at]
    pod["doing"], pod["removed"] = GONE, now
    _claim(s, state, at, -1)
    # Those that still starve are put back, never ahead of the place that is being read.
    starved, state.counts[0]["starved"] = state.counts[0]["starved"], 0
    for place in range(starved):
        function = state.starved[place]
        _drop_the_impatient(s, state, function, now)
        queue = state.queues[function]
        if queue["waiting"] and not fits(s, state.cluster, s.functions[function], pod["node"]):
            _starve(state, function)
        else:
            queue["is_starved"] = 0
            _scale_up(s, state, function, now)


def _starve(state: _State, function: int) -> None:
    state.queues[function]["is_starved"] = 1
    state.starved[state.counts[0]["starved"]] = function
    state.counts[0]["starved"] += 1


def _claim(s: Scenario, state: _State, at: int, sign: int) -> None:
    pod = state.pods[at]
    function, used = s.functions[pod["function"]], state.cluster.requested[pod["node"]]
    used["cpu"] += sign * function["cpu"]
    used["memory"] += sign * function["memory"]
    used["gpu"] += sign * pod["gpu"]
    used["pods"] += sign
