"""Matrix products in eight bits, with a scale for each weight row and for each token."""

import math
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto

from descgen.models.hardware import threads
from descgen.models.int8.graph import CONTRIB, Floats, Graph

_TOP = 127
# GELU is never under -0.17, so few of its levels need be negative.
_GELU_FLOOR, _GELU_ZERO = 0.17, 24
_WIDEST_ROTATION = 64
_ROWS_IN_CACHE = 64


class Rounded(NamedTuple):
    levels: str
    steps: str
    """A column, with each token's."""
    zero: int
    """The level that stands for it."""
    rotation: Floats | None = None


def rounded(op: Graph, x: str) -> Rounded:
    return _in_steps(op, x, op("ReduceMax", op("Abs", x), [1]), _TOP + 1, least_step=1e-9)


def rounded_gelu(op: Graph, x: str) -> Rounded:
    return _in_steps(op, x, op("ReduceMax", x, [1]), _GELU_ZERO, least_step=_GELU_FLOOR / _GELU_ZERO)


def rotated(op: Graph, x: str, features: int) -> Rounded:
    """A few features can be a hundred times the rest, which would round to nothing beside them.

    A Hadamard rotation spreads them over their neighbours, and the same rotation of the weights undoes it.
    """
    rotation = np.ones((1, 1), np.float32)
    while len(rotation) < math.gcd(features, _WIDEST_ROTATION):
        rotation = np.block([[rotation, rotation], [rotation, -rotation]]) / math.sqrt(2)
    spread = op("MatMul", op("Reshape", x, [-1, len(rotation)]), rotation)
    return rounded(op, op("Reshape", spread, [-1, features]))._replace(rotation=rotation)


def times(op: Graph, x: Rounded, weight: NDArray[Any]) -> str:
    """`weight` has a row for each output."""
    kind, zero = (np.int8, 0) if signed_products_are_exact() else (np.uint8, _TOP + 1)
    levels, steps = np.empty(weight.shape[::-1], kind), np.empty(len(weight), np.float32)

    def round_from(start: int) -> None:
        part = slice(start, start + _ROWS_IN_CACHE)
        rows = weight[part].astype(np.float32)
        if x.rotation is not None:
            rows = (rows.reshape(len(rows), -1, len(x.rotation)) @ x.rotation).reshape(rows.shape)
        steps[part] = (np.abs(rows).max(axis=1) / _TOP).clip(min=1e-12)
        levels[:, part] = (np.rint(rows / steps[part, None]) + zero).astype(kind).T

    with ThreadPoolExecutor(threads()) as cores:
        list(cores.map(round_from, range(0, len(weight), _ROWS_IN_CACHE)))
    return op("Mul", _product(op, x.levels, x.zero, levels, kind(zero), steps), x.steps)


@cache
def signed_products_are_exact() -> bool:
    """Without VNNI, x86 adds them in 16 bits, which overflow. Unsigned weights are slower, but exact."""
    op, size = Graph(), 64
    x, weight = op("Cast", "x", to=TensorProto.UINT8), np.full((size, size), _TOP, np.int8)
    session = op.session(
        {"x": np.float32}, [_product(op, x, 0, weight, np.int8(0), np.ones(size, np.float32))]
    )
    [sums] = session.run(None, {"x": np.full((size, size), 255, np.float32)})
    return bool((sums == 255 * _TOP * size).all())


def _in_steps(op: Graph, x: str, largest: str, zero: int, least_step: float) -> Rounded:
    steps = op("Max", op("Div", largest, np.float32(255 - zero)), np.float32(least_step))
    flat = op("Squeeze", steps, [1])
    zeros = op("Expand", np.uint8(zero), op("Shape", flat))
    return Rounded(op("QuantizeLinear", x, flat, zeros, axis=0), steps, zero)


def _product(op: Graph, x: str, zero: int, weight: object, weight_zero: object, steps: Floats) -> str:
    inputs = x, weight, np.float32(1), steps, np.uint8(zero), weight_zero
    return op("MatMulIntegerToFloat", *inputs, domain=CONTRIB)
