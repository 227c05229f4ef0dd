"""The graph network's forward and backward passes, compiled.

Read `reference.py` first: it is the same network in a page of JAX.
"""

from typing import NamedTuple

import numpy as np

from server_sim.engine.arrays import Floats, Indices
from server_sim.jit import compiled_fastmath
from server_sim.labs.decima.network.features import (
    OF_A_JOB,
    OF_A_STAGE,
    describe_job,
    describe_stage,
)
from server_sim.labs.decima.network.layers import (
    EMBEDDING,
    GATHER,
    LIMIT_HEAD,
    LIMITS,
    MESSAGE,
    OF_ALL,
    OF_JOB,
    OUTPUTS,
    PREPARE,
    SCALE,
    STAGE_HEAD,
    TAPE_WIDTH,
    Weights,
)
from server_sim.labs.decima.network.mlp_llvm import backward, forward
from server_sim.labs.decima.simulation.cluster import Cluster
from server_sim.labs.decima.simulation.simulator import held

X, E = OF_A_STAGE, EMBEDDING


class Tape(NamedTuple):
    """What a forward pass leaves for the backward pass.

    `rows` holds the activations and `grads` their gradients. Both are indexed by MLP, and then by
    stage, job or limit. `global_summary` is the paper's z, the summary of all jobs.
    """

    rows: Weights
    grads: Weights
    global_summary: Weights
    global_grads: Weights
    open_stages: Indices
    scores: Floats


def tape_for(c: Cluster) -> Tape:
    count = max(len(c.stages), len(LIMITS))
    rows, grads = np.zeros((2, 7, count, TAPE_WIDTH), np.float32)
    global_summary, global_grads = np.zeros((2, EMBEDDING), np.float32)
    return Tape(
        rows, grads, global_summary, global_grads, np.zeros(count, np.intp), np.zeros(count)
    )


@compiled_fastmath
def score_stages(c: Cluster, weights: Weights, tape: Tape) -> int:
    """Fills in the open stages and their scores, and counts them."""
    clock, rows, count = c.clock[0], tape.rows, 0
    tape.global_summary[:] = 0
    for number in range(clock["oldest"], clock["arrived"]):
        job = c.jobs[number]
        if not job["is_open"]:
            continue
        summary = rows[OF_ALL, number]
        summary[:E] = 0
        describe_job(c, number, rows[LIMIT_HEAD, 0])
        for at in range(job["last_stage"] - 1, job["first_stage"] - 1, -1):
            if c.stages[at]["unfinished"] > 0:
                _embed(c, weights, rows, at)
                for each in range(E):
                    summary[each] += SCALE * rows[OF_JOB, at, OUTPUTS[OF_JOB] + each]
                if c.stages[at]["is_open"]:
                    tape.open_stages[count] = at
                    count += 1
        forward(OF_ALL, weights, summary)
        for each in range(E):
            tape.global_summary[each] += SCALE * summary[OUTPUTS[OF_ALL] + each]
    for place in range(count):
        at = tape.open_stages[place]
        head = rows[STAGE_HEAD, at]
        for each in range(X + E):
            head[each] = rows[OF_JOB, at, each]
        _add_summaries(tape, c.stages[at]["job"], head, X + E)
        forward(STAGE_HEAD, weights, head)
        tape.scores[place] = head[OUTPUTS[STAGE_HEAD]]
    return count


@compiled_fastmath
def score_limits(c: Cluster, weights: Weights, tape: Tape, stage: int, most: int) -> int:
    """For the stage's job. Returns the first limit that is above what it holds."""
    number, first = c.stages[stage]["job"], 0
    own = held(c, number)
    while first < len(LIMITS) - 1 and LIMITS[first] <= own:
        first += 1
    for place in range(first, len(LIMITS)):
        head = tape.rows[LIMIT_HEAD, place]
        for each in range(OF_A_JOB):
            head[each] = tape.rows[PREPARE, stage, each]
        _add_summaries(tape, number, head, OF_A_JOB)
        at = OF_A_JOB + 2 * E
        head[at], head[at + 1] = LIMITS[place] / 25 - 1, np.log(LIMITS[place]) - 2.5
        head[at + 2] = min(LIMITS[place] - own, most) / most
        forward(LIMIT_HEAD, weights, head)
        tape.scores[place] = head[OUTPUTS[LIMIT_HEAD]]
    return first


@compiled_fastmath
def begin_backward(c: Cluster, tape: Tape) -> None:
    tape.global_grads[:] = 0
    for number in range(c.clock[0]["oldest"], c.clock[0]["arrived"]):
        job = c.jobs[number]
        if job["is_open"]:
            # Between the passes, these rows collect the gradients of the summaries and embeddings.
            tape.grads[OF_ALL, number, -E:] = 0
            tape.grads[OF_JOB, job["first_stage"] : job["last_stage"], -E:] = 0
            tape.grads[MESSAGE, job["first_stage"] : job["last_stage"], OUTPUTS[MESSAGE] :] = 0


@compiled_fastmath
def backward_head(
    weights: Weights, gradient: Weights, tape: Tape, head: int, at: int, job: int, grad: float
) -> None:
    grads = tape.grads[head, at]
    grads[OUTPUTS[head]] = grad
    if head == STAGE_HEAD:
        backward(STAGE_HEAD, weights, gradient, tape.rows[head, at], grads)
    else:
        backward(LIMIT_HEAD, weights, gradient, tape.rows[head, at], grads)
    summaries = X + E if head == STAGE_HEAD else OF_A_JOB
    for each in range(E):
        if head == STAGE_HEAD:
            tape.grads[OF_JOB, at, each - E] += grads[X + each]
        tape.grads[OF_ALL, job, each - E] += grads[summaries + each]
        tape.global_grads[each] += grads[summaries + E + each]


@compiled_fastmath
def backward_graphs(c: Cluster, weights: Weights, gradient: Weights, tape: Tape) -> None:
    rows, grads = tape.rows, tape.grads
    for number in range(c.clock[0]["oldest"], c.clock[0]["arrived"]):
        job = c.jobs[number]
        if not job["is_open"]:
            continue
        summary = grads[OF_ALL, number]
        for each in range(E):
            summary[OUTPUTS[OF_ALL] + each] = SCALE * tape.global_grads[each]
        backward(OF_ALL, weights, gradient, rows[OF_ALL, number], summary)
        for at in range(job["first_stage"], job["last_stage"]):
            if c.stages[at]["unfinished"] > 0:
                for each in range(E):
                    grads[OF_JOB, at, OUTPUTS[OF_JOB] + each] = SCALE * (
                        summary[each] + summary[each - E]
                    )
                _backward_embedding(c, weights, gradient, tape, at)


@compiled_fastmath
def _embed(c: Cluster, weights: Weights, rows: Weights, at: int) -> None:
    """h = prepare(x) + gather(Σ message(h of a child)), which with x goes into its job's y."""
    stage, own, pair, gathered = c.stages[at], rows[PREPARE, at], rows[OF_JOB, at], rows[GATHER, at]
    for each in range(OF_A_JOB):
        own[each] = rows[LIMIT_HEAD, 0, each]
    describe_stage(c, at, own)
    forward(PREPARE, weights, own)
    for each in range(X):
        pair[each] = own[each]
    for each in range(E):
        pair[X + each], gathered[each] = own[OUTPUTS[PREPARE] + each], 0
    if stage["last_child"] > stage["first_child"]:
        for edge in range(stage["first_child"], stage["last_child"]):
            for each in range(E):
                gathered[each] += rows[MESSAGE, c.children[edge], OUTPUTS[MESSAGE] + each]
        forward(GATHER, weights, gathered)
        for each in range(E):
            pair[X + each] += gathered[OUTPUTS[GATHER] + each]
    if stage["parents_left"] > 0:
        for each in range(E):
            rows[MESSAGE, at, each] = pair[X + each]
        forward(MESSAGE, weights, rows[MESSAGE, at])
    forward(OF_JOB, weights, pair)


@compiled_fastmath
def _backward_embedding(
    c: Cluster, weights: Weights, gradient: Weights, tape: Tape, at: int
) -> None:
    """After its parents, which have then added up the gradients of its message."""
    stage, rows, grads = c.stages[at], tape.rows, tape.grads
    backward(OF_JOB, weights, gradient, rows[OF_JOB, at], grads[OF_JOB, at])
    if stage["parents_left"] > 0:
        backward(MESSAGE, weights, gradient, rows[MESSAGE, at], grads[MESSAGE, at])
    for each in range(E):
        grad = grads[OF_JOB, at, X + each] + grads[OF_JOB, at, each - E]
        if stage["parents_left"] > 0:
            grad += grads[MESSAGE, at, each]
        grads[PREPARE, at, OUTPUTS[PREPARE] + each] = grads[GATHER, at, OUTPUTS[GATHER] + each] = (
            grad
        )
    backward(PREPARE, weights, gradient, rows[PREPARE, at], grads[PREPARE, at])
    if stage["last_child"] > stage["first_child"]:
        backward(GATHER, weights, gradient, rows[GATHER, at], grads[GATHER, at])
        for edge in range(stage["first_child"], stage["last_child"]):
            for each in range(E):
                grads[MESSAGE, c.children[edge], OUTPUTS[MESSAGE] + each] += grads[GATHER, at, each]


@compiled_fastmath
def _add_summaries(tape: Tape, job: int, head: Weights, at: int) -> None:
    for each in range(E):
        head[at + each], head[at + E + each] = (
            tape.rows[OF_ALL, job, each],
            tape.global_summary[each],
        )
