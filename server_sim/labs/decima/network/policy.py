"""From the network's scores to a decision, and from a decision back to the weights."""

import numpy as np

from server_sim.engine.arrays import Floats
from server_sim.jit import compiled
from server_sim.labs.decima.network import graph_network
from server_sim.labs.decima.network.graph_network import Tape
from server_sim.labs.decima.network.layers import LIMIT_HEAD, LIMITS, STAGE_HEAD, Weights
from server_sim.labs.decima.simulation.cluster import NONE, Cluster
from server_sim.labs.decima.simulation.simulator import held, unclaimed

GREEDY = -1.0
NEGLIGIBLE = 1e-4


@compiled
def decide(c: Cluster, weights: Weights, tape: Tape, uniform: float) -> tuple[int, int, float]:
    """A stage, executors for it, and the probability of just that. No stage means invalid scores.

    `uniform` is from 0 to 1, or `GREEDY` for the likeliest.
    """
    probabilities = _softmax(tape.scores[: graph_network.score_stages(c, weights, tape)])
    if not np.isfinite(probabilities.sum()):
        return NONE, 0, 1.0
    place, uniform = _draw(probabilities, uniform)
    stage, probability = tape.open_stages[place], probabilities[place]
    most = min(c.clock[0]["pool"], unclaimed(c, stage))
    if most == 1:
        return stage, 1, probability
    first = graph_network.score_limits(c, weights, tape, stage, most)
    probabilities, by_count = _softmax(tape.scores[first : len(LIMITS)]), np.zeros(most + 1)
    for place in range(len(probabilities)):
        by_count[_granted(c, stage, first + place, most)] += probabilities[place]
    count = max(_draw(by_count, uniform)[0], 1)
    return stage, count, probability * by_count[count]


@compiled
def reinforce(
    c: Cluster,
    weights: Weights,
    gradient: Weights,
    tape: Tape,
    stage: int,
    count: int,
    advantage: float,
    ent_coef: float,
) -> float:
    """Adds the gradient of `advantage` × log_prob + `ent_coef` × entropy, and returns log_prob.

    The log-probability is that of the whole decision, and the entropy that of the choice of stage.
    """
    probabilities = _softmax(tape.scores[: graph_network.score_stages(c, weights, tape)])
    log_probs = np.log(probabilities + 1e-30)
    stage_entropy, log_prob = -(probabilities * log_probs).sum(), 0.0
    graph_network.begin_backward(c, tape)
    for place in range(len(probabilities)):
        at = tape.open_stages[place]
        log_prob += log_probs[place] * (at == stage)
        grad = advantage * ((at == stage) - probabilities[place]) - ent_coef * probabilities[
            place
        ] * (log_probs[place] + stage_entropy)
        if at == stage or probabilities[place] > NEGLIGIBLE:
            graph_network.backward_head(
                weights, gradient, tape, STAGE_HEAD, at, c.stages[at]["job"], grad
            )
    most = min(c.clock[0]["pool"], unclaimed(c, stage))
    if most > 1:
        first = graph_network.score_limits(c, weights, tape, stage, most)
        probabilities = _softmax(tape.scores[first : len(LIMITS)])
        # Several limits grant the same, and a teacher's count may lie between two.
        off = np.array(
            [
                abs(_granted(c, stage, at, most) - min(count, most))
                for at in range(first, len(LIMITS))
            ]
        )
        fitting = (probabilities + 1e-30) * (off == off.min())
        log_prob += np.log(fitting.sum())
        for place, grad in enumerate(advantage * (fitting / fitting.sum() - probabilities)):
            if abs(grad) > NEGLIGIBLE * abs(advantage):
                graph_network.backward_head(
                    weights,
                    gradient,
                    tape,
                    LIMIT_HEAD,
                    first + place,
                    c.stages[stage]["job"],
                    grad,
                )
    graph_network.backward_graphs(c, weights, gradient, tape)
    return log_prob


@compiled
def _granted(c: Cluster, stage: int, place: int, most: int) -> int:
    return min(max(LIMITS[place] - held(c, c.stages[stage]["job"]), 1), most)


@compiled
def _softmax(scores: Floats) -> Floats:
    probabilities: Floats = np.exp(scores - scores.max())
    probabilities /= probabilities.sum()
    return probabilities


@compiled
def _draw(probabilities: Floats, uniform: float) -> tuple[int, float]:
    """Also what is left of the uniform draw, for another draw."""
    if uniform >= 0:
        for place in range(len(probabilities)):
            if uniform < probabilities[place]:
                return place, uniform / probabilities[place]
            uniform -= probabilities[place]
    return int(probabilities.argmax()), GREEDY
