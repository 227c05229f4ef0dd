"""Whole episodes, compiled. Import it only when it is needed."""

from typing import Any

import numpy as np

from server_sim.engine.arrays import Floats
from server_sim.jit import compiled, offer_to_compiled_code
from server_sim.labs.decima.network import features, policy
from server_sim.labs.decima.network.graph_network import Tape
from server_sim.labs.decima.network.layers import Weights
from server_sim.labs.decima.simulation import heuristics, safety_net, simulator
from server_sim.labs.decima.simulation.cluster import EXECUTORS, NONE, RUNNING, Cluster
from server_sim.labs.decima.simulation.heuristics import Heuristic, choose
from server_sim.labs.decima.simulation.safety_net import SafetyNet, is_needed
from server_sim.labs.decima.simulation.simulator import advance, assign

# The columns of a decision. One that the safety net made has the probability 1.
TIME, STAGE, COUNT, PROBABILITY, BY_SAFETY_NET, POTENTIAL = range(6)
SOON_SECONDS, SHARE_DELAYED = 200.0, 0.5

offer_to_compiled_code(simulator, heuristics, features, safety_net)


@compiled
def step(c: Cluster, stage: int, count: int) -> bool:
    if count:
        assign(c, stage, count)
    return advance(c)


@compiled
def play_rule(c: Cluster, rule: Heuristic) -> None:
    while advance(c):
        stage, count = choose(c, rule)
        assign(c, stage, count)


@compiled
def play_network(
    c: Cluster, weights: Weights, tape: Tape, net: SafetyNet, uniform: Floats, patience: float
) -> Floats:
    """Returns its decisions. With no `uniform`, each is the likeliest.

    `patience` is that of `waiting_cost`, and changes only the column of potentials.
    """
    decisions, has_taken_over = [(0.0, 0.0, 0.0, 0.0, 0.0, 0.0)][:0], False
    while advance(c):
        has_taken_over = is_needed(c, net, has_taken_over)
        stage, count, probability = NONE, 0, 1.0
        if not has_taken_over:
            own = uniform[len(decisions) % len(uniform)] if len(uniform) else policy.GREEDY
            stage, count, probability = policy.decide(c, weights, tape, own)
        by_safety_net = 1.0 if stage == NONE else 0.0
        if by_safety_net:
            stage, count = choose(c, net.fallback)
        decisions.append(
            (
                c.clock[0]["now"],
                float(stage),
                float(count),
                probability,
                by_safety_net,
                _potential(c, patience) if len(uniform) else 0.0,
            )
        )
        assign(c, stage, count)
    return np.array(decisions)


@compiled
def replay(
    c: Cluster,
    weights: Weights,
    gradient: Weights,
    tape: Tape,
    decisions: Floats,
    advantages: Floats,
    entropy: float,
) -> None:
    """Plays the decisions again, to add up the gradient. One with no advantage is passed over."""
    for at in range(len(decisions)):
        advance(c)
        stage, count = int(decisions[at, STAGE]), int(decisions[at, COUNT])
        if advantages[at] != 0:
            policy.reinforce(c, weights, gradient, tape, stage, count, advantages[at], entropy)
        assign(c, stage, count)


@compiled
def imitate(c: Cluster, weights: Weights, gradient: Weights, tape: Tape, rule: Heuristic) -> float:
    """Adds the gradient of the log-probability of all that the rule does, and returns that log."""
    total = 0.0
    while advance(c):
        stage, count = choose(c, rule)
        total += policy.reinforce(c, weights, gradient, tape, stage, count, 1.0, 0.0)
        assign(c, stage, count)
    return total


@compiled
def cost_of_a_second(age: Any, patience: float) -> Any:
    return 1 + (age / patience) ** 2


@compiled
def waiting_cost(age: Any, patience: float) -> Any:
    """What a job has cost at this age, which is the integral of `cost_of_a_second`."""
    return age + age**3 / (3 * patience**2)


@compiled
def _potential(c: Cluster, patience: float) -> float:
    """The cost to come if the jobs ran one by one on all executors, the most pressing first."""
    clock = c.clock[0]
    left = np.array([c.jobs[at]["left"] for at in range(clock["oldest"], clock["arrived"])])
    for at in range(EXECUTORS):
        if c.executors[at]["doing"] == RUNNING and c.due[at] < np.inf:
            left[c.executors[at]["job"] - clock["oldest"]] += c.due[at] - clock["now"]
    ages = np.array(
        [clock["now"] - c.jobs[at]["arrival"] for at in range(clock["oldest"], clock["arrived"])]
    )
    order = np.argsort(left / cost_of_a_second(ages, patience))
    ages, waits = ages[order], left[order].cumsum() / EXECUTORS
    cost = (waiting_cost(ages + waits, patience) - waiting_cost(ages, patience)).sum()
    # The work that is left also delays the jobs that are about to come.
    coming = 0.0
    for at in range(clock["arrived"], len(c.jobs)):
        coming += np.exp((clock["now"] - c.jobs[at]["arrival"]) / SOON_SECONDS)
    return float(cost + SHARE_DELAYED * coming * left.sum() / EXECUTORS)
