"""The compiled network against its definition in JAX, on a cluster in the middle of its work."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from server_sim.labs.decima.network import graph_network, layers, reference
from server_sim.labs.decima.network.layers import LIMIT_HEAD, LIMITS, STAGE_HEAD
from server_sim.labs.outcome import seeded_rng
from tests.support.decima import as_job_graphs, busy_cluster

MOST_EXECUTORS = 20


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_the_compiled_network_has_the_scores_and_the_gradient_of_the_reference(seed):
    rng = seeded_rng("test", seed)
    cluster = busy_cluster(rng)
    # With noise, since the biases start at zero.
    weights = layers.glorot_init(rng) + rng.normal(0, 0.1, layers.WEIGHT_COUNT).astype(np.float32)
    jobs, place_of = as_job_graphs(cluster)
    assert len(jobs) > 1
    assert any(len(children) > 0 for job in jobs for children in job.children)

    tape = graph_network.tape_for(cluster)
    count = graph_network.score_stages(cluster, weights, tape)
    stages, stage_scores = tape.open_stages[:count], tape.scores[:count].copy()
    first = graph_network.score_limits(cluster, weights, tape, stages[0], MOST_EXECUTORS)
    scores = np.concatenate([stage_scores, tape.scores[first : len(LIMITS)]])
    limit_inputs = tape.rows[LIMIT_HEAD, first : len(LIMITS), : layers.LAYERS[LIMIT_HEAD][0]]
    limits = jnp.array(limit_inputs[:, -layers.OF_A_LIMIT :])

    # The gradient of a random weighted sum of all the scores.
    coefficients, gradient = rng.normal(size=len(scores)), np.zeros_like(weights)
    heads = [(STAGE_HEAD, stage, stage) for stage in stages]
    heads += [(LIMIT_HEAD, at, stages[0]) for at in range(first, len(LIMITS))]
    graph_network.begin_backward(cluster, tape)
    for (head, at, stage), coefficient in zip(heads, coefficients, strict=True):
        job = cluster.stages[stage]["job"]
        graph_network.backward_head(weights, gradient, tape, head, at, job, coefficient)
    graph_network.backward_graphs(cluster, weights, gradient, tape)

    def weighted_sum(weights):
        found = reference.scores(weights, jobs, limits)
        of_stages = jnp.stack([found[job][0][row] for job, row in map(place_of.get, stages)])
        expected = jnp.concatenate([of_stages, found[place_of[stages[0]][0]][1]])
        return expected @ coefficients, expected

    expected_gradient, expected = jax.jit(jax.grad(weighted_sum, has_aux=True))(weights)
    assert scores == pytest.approx(np.array(expected), abs=1e-4)
    assert gradient == pytest.approx(np.array(expected_gradient), rel=1e-3, abs=1e-4)
    assert np.count_nonzero(gradient) > 0.95 * len(gradient)
