"""Decima's graph network in plain JAX. This is its definition, and the place to start reading.

Training and evaluation use `graph_network`, which is far faster on graphs this small. A test holds
the two to the same scores and the same gradient. With the paper's letters:

    h_v = prepare(x_v) + g(Σ f(h_u) over the children u of v)      a stage's embedding
    y_i = Σ of_job(x_v, h_v) over the stages v of job i            a job's summary
    z   = Σ of_all(y_i) over the jobs i                            the global summary

One head scores each stage from (x_v, h_v, y_i, z). Another scores each limit on a job's executors.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from server_sim.labs.decima.network import layers
from server_sim.labs.decima.network.features import OF_A_JOB


class JobGraph(NamedTuple):
    """A job's unfinished stages, with parents before their children.

    `x` has a row of features for each stage. `children` has the indexes of each stage's children.
    """

    x: Array
    children: Sequence[Sequence[int]]


def mlp(weights: Array, which: int, inputs: Array) -> Array:
    """One of the seven MLPs. In `weights`, each layer is its matrix and then its bias."""
    start, sizes = layers.STARTS[which], list(pairwise(layers.LAYERS[which]))
    for depth, (fan_in, fan_out) in enumerate(sizes, start=1):
        layer = weights[start : start + (fan_in + 1) * fan_out].reshape(fan_in + 1, fan_out)
        inputs, start = inputs @ layer[:-1] + layer[-1], start + layer.size
        if depth < len(sizes):
            inputs = jax.nn.leaky_relu(inputs, layers.LEAK)
    return inputs


def embed_stages(weights: Array, job: JobGraph) -> Array:
    """Message passing from the leaves up. Returns h, with a row for each stage."""
    h = list(mlp(weights, layers.PREPARE, job.x))
    for v in reversed(range(len(h))):
        if job.children[v]:
            messages = mlp(weights, layers.MESSAGE, jnp.stack([h[u] for u in job.children[v]]))
            h[v] += mlp(weights, layers.GATHER, messages.sum(0))
    return jnp.stack(h)


def scores(weights: Array, jobs: Sequence[JobGraph], limits: Array) -> list[tuple[Array, Array]]:
    """For each job, a score for each of its stages and for each row of features in `limits`."""
    xh = [jnp.hstack([job.x, embed_stages(weights, job)]) for job in jobs]
    y = [layers.SCALE * mlp(weights, layers.OF_JOB, each).sum(0) for each in xh]
    z = layers.SCALE * mlp(weights, layers.OF_ALL, jnp.stack(y)).sum(0)
    found = []
    for job, xh_i, y_i in zip(jobs, xh, y, strict=True):
        stage_inputs = jnp.hstack([xh_i, _rows(len(xh_i), y_i, z)])
        limit_inputs = jnp.hstack([_rows(len(limits), job.x[0, :OF_A_JOB], y_i, z), limits])
        of_stages = mlp(weights, layers.STAGE_HEAD, stage_inputs)[:, 0]
        found.append((of_stages, mlp(weights, layers.LIMIT_HEAD, limit_inputs)[:, 0]))
    return found


def _rows(count: int, *vectors: Array) -> Array:
    """The vectors joined into one row, and that row repeated."""
    return jnp.tile(jnp.concatenate(vectors), (count, 1))
