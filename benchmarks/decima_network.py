"""What Decima's hand-written LLVM code gains: `python -m benchmarks.decima_network`.

It times a gradient over a whole episode twice: as shipped, and with the MLPs as plain numba loops.
The loops get every advantage: constant sizes, the faster loop order, fast maths and inlining. Each
variant is compiled in a process of its own, with an empty cache.
"""

import os
import subprocess
import sys
import tempfile
import timeit
from itertools import pairwise

import numba
import numpy as np
from numba.extending import overload

from server_sim.labs.decima.network import mlp_llvm
from server_sim.labs.decima.network.layers import LAYERS, LEAK, PREPARE, STARTS

OPTIONS = {"fastmath": True, "error_model": "numpy", "_nrt": False, "forceinline": True}


def layers_of(which):
    start, source = STARTS[which], 0
    for depth, (fan_in, fan_out) in enumerate(pairwise(LAYERS[which]), start=2):
        yield start, source, fan_in, fan_out, depth < len(LAYERS[which])
        start, source = start + (fan_in + 1) * fan_out, source + fan_in


def forward_layer(start, source, fan_in, fan_out, is_hidden, earlier):
    out, leak = source + fan_in, np.float32(LEAK)

    @numba.njit(**OPTIONS)
    def layer(weights, row):
        earlier(weights, row)
        for j in range(fan_out):
            row[out + j] = weights[start + fan_in * fan_out + j]
        for i in range(fan_in):
            value = row[source + i]
            for j in range(fan_out):
                row[out + j] += weights[start + i * fan_out + j] * value
        if is_hidden:
            for j in range(fan_out):
                row[out + j] = max(row[out + j], leak * row[out + j])

    return layer


def backward_layer(start, source, fan_in, fan_out, is_hidden, later, passes_on):
    out, leak = source + fan_in, np.float32(LEAK)

    @numba.njit(**OPTIONS)
    def layer(weights, gradient, row, grads):
        later(weights, gradient, row, grads)
        for j in range(fan_out):
            if is_hidden and row[out + j] < 0:
                grads[out + j] *= leak
            gradient[start + fan_in * fan_out + j] += grads[out + j]
        for i in range(fan_in):
            value, total = row[source + i], np.float32(0)
            for j in range(fan_out):
                gradient[start + i * fan_out + j] += value * grads[out + j]
            if passes_on:
                for j in range(fan_out):
                    total += weights[start + i * fan_out + j] * grads[out + j]
                grads[source + i] = total

    return layer


def use_plain_loops():
    def forward(which, weights, row): ...

    def backward(which, weights, gradient, row, grads): ...

    @overload(forward, prefer_literal=True, jit_options=OPTIONS)
    def _forward(which, weights, row):
        chain = numba.njit(**OPTIONS)(lambda weights, row: None)
        for layer in layers_of(which.literal_value):
            chain = forward_layer(*layer, chain)
        return lambda which, weights, row: chain(weights, row)

    @overload(backward, prefer_literal=True, jit_options=OPTIONS)
    def _backward(which, weights, gradient, row, grads):
        chain = numba.njit(**OPTIONS)(lambda weights, gradient, row, grads: None)
        for layer in reversed(list(layers_of(which.literal_value))):
            chain = backward_layer(*layer, chain, bool(layer[1]) or which.literal_value != PREPARE)
        return lambda which, weights, gradient, row, grads: chain(weights, gradient, row, grads)

    mlp_llvm.forward, mlp_llvm.backward = forward, backward


def measure(variant):
    if variant == "loops":
        use_plain_loops()
    from server_sim.labs.decima import LAB
    from server_sim.labs.decima.learning.gradients import imitation_gradient
    from server_sim.labs.decima.rollouts import LearnedScheduler, WorkloadSource, roll_out
    from server_sim.labs.decima.simulation.heuristics import SRPT_CAP, Heuristic
    from server_sim.labs.outcome import seeded_rng

    weights = LAB.shipped_model.arrays[0]
    cluster = WorkloadSource().cluster(20, 0, seeded_rng("test", 0))
    work = {
        "a rollout": lambda: roll_out(cluster, LearnedScheduler(weights)),
        "a gradient": lambda: imitation_gradient(weights, [(cluster, Heuristic(SRPT_CAP, 32.0))]),
    }
    times = {name: min(timeit.repeat(call, number=1, repeat=31)) for name, call in work.items()}
    shown = ", ".join(f"{name} {1000 * seconds:.1f} ms" for name, seconds in times.items())
    print(f"{variant}: {shown}; the gradient's norm is {np.linalg.norm(work['a gradient']()):.1f}")


if __name__ == "__main__":
    if sys.argv[1:]:
        measure(sys.argv[1])
    else:
        for variant in ("llvm", "loops"):
            with tempfile.TemporaryDirectory() as cache:
                command = [sys.executable, "-m", __spec__.name, variant]
                subprocess.run(command, env=os.environ | {"NUMBA_CACHE_DIR": cache}, check=True)
