"""Which way to move the weights: towards a teacher, or towards the rollouts that went best."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from server_sim.engine.arrays import Floats
from server_sim.labs.decima.network.layers import Weights
from server_sim.labs.decima.simulation.cluster import Cluster, reset_copy
from server_sim.labs.decima.simulation.heuristics import Heuristic
from server_sim.labs.decima.simulation.safety_net import SafetyNet
from server_sim.parallel import parallel_map

SECONDS_IN_A_STEP, MAX_DECISIONS = 0.25, 4096
# Far above what a fair policy meets, so that it only cuts short a rollout that has gone astray.
NET = SafetyNet(most_jobs=30.0, oldest_seconds=2000.0)
JOBS_THAT_A_TAKEOVER_COSTS = 5
# A decision that was all but certain teaches nothing, and is not worth the time.
CERTAIN = 0.998


class Objective(NamedTuple):
    """`discount` is how fast a later cost fades. At `patience` seconds old, a job counts double.

    `weight` is what the workload counts for beside the others of its step.
    """

    discount: float
    patience: float = np.inf
    weight: float = 1.0


@dataclass(frozen=True, eq=False)
class Rollout:
    unplayed: Cluster
    decisions: Floats
    # The discounted cost that was still to come, at each step of time.
    cost_to_go: Floats


def imitation_gradient(weights: Weights, lessons: Sequence[tuple[Cluster, Heuristic]]) -> Weights:
    from server_sim.labs.decima import jit_loops
    from server_sim.labs.decima.network import graph_network

    def one(lesson: tuple[Cluster, Heuristic]) -> Weights:
        cluster, gradient = reset_copy(lesson[0]), np.zeros_like(weights)
        jit_loops.imitate(cluster, weights, gradient, graph_network.tape_for(cluster), lesson[1])
        return gradient

    return np.asarray(np.sum(parallel_map(one, lessons), axis=0))


def reinforce_gradient(
    weights: Weights,
    groups: Sequence[Sequence[Cluster]],
    objectives: Sequence[Objective],
    entropy: float,
    rng: np.random.Generator,
) -> Weights:
    """REINFORCE. A rollout's baseline is how the others of its group stood at the same time.

    If a group is all one workload, that is the input-dependent baseline.
    """

    from server_sim.labs.decima import jit_loops
    from server_sim.labs.decima.network import graph_network

    def rolled_out(given: tuple[Cluster, Floats, Objective]) -> Rollout:
        cluster = reset_copy(given[0])
        decisions = jit_loops.play_network(
            cluster, weights, graph_network.tape_for(cluster), NET, given[1], given[2].patience
        )
        columns = decisions[:, [jit_loops.TIME, jit_loops.BY_SAFETY_NET, jit_loops.POTENTIAL]].T
        return Rollout(given[0], decisions, _cost_to_go(cluster, columns, given[2]))

    def gradient_of(given: tuple[Rollout, Floats]) -> Weights:
        (rollout, advantages), gradient = given, np.zeros_like(weights)
        cluster, weighted = (
            reset_copy(rollout.unplayed),
            advantages * (rollout.decisions[:, jit_loops.PROBABILITY] < CERTAIN),
        )
        jit_loops.replay(
            cluster,
            weights,
            gradient,
            graph_network.tape_for(cluster),
            rollout.decisions,
            weighted,
            entropy,
        )
        return gradient

    starts = [
        (cluster, rng.random(MAX_DECISIONS), objective)
        for group, objective in zip(groups, objectives, strict=True)
        for cluster in group
    ]
    rollouts, judged = iter(parallel_map(rolled_out, starts)), list[tuple[Rollout, Floats]]()
    for group in groups:
        own = [next(rollouts) for _cluster in group]
        judged += zip(
            own,
            advantages_in(own, [each.decisions[:, jit_loops.TIME] for each in own]),
            strict=True,
        )
    return np.asarray(np.mean(parallel_map(gradient_of, judged), axis=0))


def advantages_in(group: Sequence[Rollout], times: Sequence[Floats]) -> list[Floats]:
    """In tens of job-seconds."""
    costs = np.zeros((len(group), max(len(each.cost_to_go) for each in group)))
    for row, each in zip(costs, group, strict=True):
        row[: len(each.cost_to_go)] = each.cost_to_go
    of_the_others = (costs.sum(axis=0) - costs) / (len(group) - 1)
    steps = np.arange(costs.shape[1]) * SECONDS_IN_A_STEP
    return [
        np.interp(own, steps, saved / 10)
        for own, saved in zip(times, of_the_others - costs, strict=True)
    ]


def _cost_to_go(cluster: Cluster, columns: Floats, objective: Objective) -> Floats:
    """A change in the outlook counts at once. Undiscounted, that changes no mean advantage."""
    from scipy.signal import lfilter

    from server_sim.labs.decima.jit_loops import cost_of_a_second

    times, by_safety_net, potential = columns
    steps = np.arange(0, cluster.jobs["finish"].max() + SECONDS_IN_A_STEP, SECONDS_IN_A_STEP)
    costs = JOBS_THAT_A_TAKEOVER_COSTS * by_safety_net[np.searchsorted(times, steps, "right") - 1]
    for arrival, finish in cluster.jobs[["arrival", "finish"]].tolist():
        present = slice(*np.searchsorted(steps, (arrival, finish)))
        costs[present] += cost_of_a_second(steps[present] - arrival, objective.patience)
    ahead = np.interp(steps, [*times, steps[-1]], [*potential, 0])
    costs = costs + np.diff(ahead, append=0) / SECONDS_IN_A_STEP
    kept = np.exp(-objective.discount * SECONDS_IN_A_STEP)
    scale = objective.weight * SECONDS_IN_A_STEP
    return np.asarray(lfilter([scale], [1, -kept], costs[::-1])[::-1])
