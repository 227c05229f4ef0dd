"""One small MLP on one input, forwards and backwards, written as LLVM vector instructions.

Why by hand: a decision runs hundreds of MLPs whose layers are only 8 to 32 wide. A call to JAX or
BLAS costs more than such a layer, and LLVM makes poor vector code of loops this short. Against
plain numba loops with constant sizes, this code makes rollouts and gradients about 2.4 times as
fast (`python -m benchmarks.decima_network`; see docs/measurements.md).

`reference.mlp` is the same function in six lines of JAX, and a test holds the two together.

`which` must be a constant. A `row` holds the input and then each layer's output, and `grads` holds
the gradient with respect to each of those.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from server_sim.labs.decima.network.layers import LAYERS, LEAK, PREPARE, STARTS

_LOOSELY = ("contract",)


class _Vectors:
    """Writes instructions on the float32 arrays among a call's arguments."""

    def __init__(self, context: Any, builder: Any, signature: Any, given: Any) -> None:
        self.builder = builder
        arrays = list(zip(signature.args, given, strict=True))[1:]
        self.arrays = [context.make_array(kind)(context, builder, own).data for kind, own in arrays]

    def load(self, array: Any, at: int, width: int) -> Any:
        return self.builder.load(self._place(array, at, width), align=4)

    def store(self, vector: Any, array: Any, at: int) -> None:
        self.builder.store(vector, self._place(array, at, vector.type.count), align=4)

    def plus_product(self, total: Any, one: Any, other: Any) -> Any:
        return self.builder.fadd(
            total, self.builder.fmul(one, other, flags=_LOOSELY), flags=_LOOSELY
        )

    def repeated(self, array: Any, at: int, width: int) -> Any:
        return self._picked(self.load(array, at, 1), [0] * width)

    def summed(self, vector: Any) -> Any:
        while half := vector.type.count // 2:
            parts = (self._picked(vector, list(range(at, at + half))) for at in (0, half))
            vector = self.builder.fadd(*parts)
        return vector

    def leaked(self, vector: Any, where_negative: Any) -> Any:
        zeros, leaks = (
            ir.Constant(vector.type, [each] * vector.type.count) for each in (0.0, LEAK)
        )
        is_negative = self.builder.fcmp_ordered("<", where_negative, zeros)
        return self.builder.select(is_negative, self.builder.fmul(vector, leaks), vector)

    def _picked(self, vector: Any, lanes: list[int]) -> Any:
        mask = ir.Constant(ir.VectorType(ir.IntType(32), len(lanes)), lanes)
        return self.builder.shuffle_vector(vector, vector, mask)

    def _place(self, array: Any, at: int, width: int) -> Any:
        first = self.builder.gep(array, [ir.IntType(64)(at)])
        return self.builder.bitcast(first, ir.VectorType(ir.FloatType(), width).as_pointer())


def _layers(which: int) -> Iterator[tuple[int, int, int, int, bool]]:
    """Where its weights and its input begin, its two sizes, and whether it is hidden."""
    start, source = STARTS[which], 0
    for at, (given, made) in enumerate(pairwise(LAYERS[which]), start=2):
        yield start, source, given, made, at < len(LAYERS[which])
        start, source = start + (given + 1) * made, source + given


def _forward(_typing: Any, which: Any, weights: Any, row: Any) -> Any:
    def build(*call: Any) -> None:
        v = _Vectors(*call)
        weights, row = v.arrays
        for start, source, given, made, is_hidden in _layers(which.literal_value):
            total = v.load(weights, start + given * made, made)
            for each in range(given):
                own = v.load(weights, start + each * made, made)
                total = v.plus_product(total, own, v.repeated(row, source + each, made))
            v.store(v.leaked(total, total) if is_hidden else total, row, source + given)

    return types.void(which, weights, row), build


def _backward(_typing: Any, which: Any, weights: Any, gradient: Any, row: Any, grads: Any) -> Any:
    """From the gradients of its output to those of its input, adding to the `gradient`."""

    def build(*call: Any) -> None:
        v = _Vectors(*call)
        weights, gradient, row, grads = v.arrays
        for start, source, given, made, is_hidden in reversed(list(_layers(which.literal_value))):
            grad, biases = v.load(grads, source + given, made), start + given * made
            grad = v.leaked(grad, v.load(row, source + given, made)) if is_hidden else grad
            v.store(v.builder.fadd(v.load(gradient, biases, made), grad), gradient, biases)
            for each in range(given):
                at, own = start + each * made, v.repeated(row, source + each, made)
                v.store(v.plus_product(v.load(gradient, at, made), grad, own), gradient, at)
                if source or which.literal_value != PREPARE:
                    v.store(
                        v.summed(v.builder.fmul(v.load(weights, at, made), grad)),
                        grads,
                        source + each,
                    )

    return types.void(which, weights, gradient, row, grads), build


forward: Any = intrinsic(prefer_literal=True)(_forward)
backward: Any = intrinsic(prefer_literal=True)(_backward)
