"""BERT's layers as an ONNX graph, with a scale for each weight row and for each token.

An exporter would need torch and many seconds at every start. ONNX Runtime's own quantiser gives a whole
batch one scale, which triples the error and makes a sentence's score depend on its neighbours.
"""

import os
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

Floats = NDArray[np.float32]

_CONTRIB = "com.microsoft"
_TOP = 127
# GELU is never under -0.17, so few of its levels need be negative.
_GELU_FLOOR, _GELU_ZERO = 0.17, 24


class _Graph:
    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def __call__(self, operator: str, *inputs: object, domain: str = "", **attributes: Any) -> str:
        """Adds a node and returns its output's name. An input is such a name, or a constant."""
        names = [given if isinstance(given, str) else self._constant(given) for given in inputs]
        output = f"n{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], domain=domain, **attributes))
        return output

    def session(self, input_: str, output: str) -> Any:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read at import
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        ends = [[helper.make_tensor_value_info(name, TensorProto.FLOAT, None)] for name in (input_, output)]
        graph = helper.make_graph(self._nodes, "bert", ends[0], ends[1], self._constants)
        versions = [helper.make_opsetid("", 20), helper.make_opsetid(_CONTRIB, 1)]
        model = helper.make_model(graph, ir_version=10, opset_imports=versions)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # It would fuse in SkipLayerNormalization, which is five times slower than its parts.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.enable_mem_pattern = False  # one plan for each shape, and there are thousands
        return onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])

    def _constant(self, value: object) -> str:
        self._constants.append(numpy_helper.from_array(np.asarray(value), f"c{len(self._constants)}"))
        return str(self._constants[-1].name)


def session_of(weights: Mapping[str, Floats], config: Mapping[str, Any], sample: Floats) -> Any:
    """From `embedded`, the summed embeddings of texts of one length, to their last states.

    A few features dwarf the rest, most of all in the first token, and would leave the others few levels.
    A first run on `sample` finds them, and the weights then take over part of their size (SmoothQuant).
    """
    op = _Graph()
    _, inputs = _layers(op, weights, config, repeat(None))
    peaks = op("Concat", *(op("ReduceMax", op("Abs", x), [0]) for x in inputs), axis=0)
    [found] = op.session("embedded", peaks).run(None, {"embedded": sample})
    op = _Graph()
    return op.session("embedded", _layers(op, weights, config, iter(found))[0])


def _layers(
    op: _Graph, weights: Mapping[str, Floats], config: Mapping[str, Any], peaks: Iterator[Floats | None]
) -> tuple[str, list[str]]:
    """The last states, and the inputs whose features are evened out, each by the next of `peaks`."""
    inputs: list[str] = []
    shape = op("Shape", "embedded")

    def normalised(x: str, name: str) -> str:
        gain, bias = weights[f"{name}.LayerNorm.weight"], weights[f"{name}.LayerNorm.bias"]
        return op("LayerNormalization", x, gain, bias, epsilon=config.get("layer_norm_eps", 1e-12))

    def added(x: str, product: str, name: str) -> str:
        return normalised(op("Add", op("Add", product, weights[f"{name}.dense.bias"]), x), name)

    def products(x: str, *names: str) -> list[str]:
        inputs.append(x)
        matrices = [weights[f"{name}.weight"] for name in names]
        if (peak := next(peaks)) is not None:
            shift = np.sqrt(peak.clip(min=0.1) / np.linalg.norm(np.vstack(matrices), axis=0).clip(min=1e-3))
            x, matrices = op("Mul", x, 1 / shift), [matrix * shift for matrix in matrices]
        rounded = _rounded(op, x)
        return [_times(op, rounded, matrix) for matrix in matrices]

    x = normalised(op("Flatten", "embedded", axis=2), "embeddings")
    for number in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}"
        parts = [f"{layer}.attention.self.{part}" for part in ("query", "key", "value")]
        context = op(
            "MultiHeadAttention",
            *(op("Reshape", product, shape) for product in products(x, *parts)),
            np.concatenate([weights[f"{part}.bias"] for part in parts]),
            domain=_CONTRIB,
            num_heads=config["num_attention_heads"],
        )
        rounded = _rounded(op, op("Flatten", context, axis=2))
        name = f"{layer}.attention.output"
        x = added(x, _times(op, rounded, weights[f"{name}.dense.weight"]), name)
        name = f"{layer}.intermediate.dense"
        wide = op("BiasGelu", *products(x, name), weights[f"{name}.bias"], domain=_CONTRIB)
        name = f"{layer}.output"
        x = added(x, _times(op, _rounded_gelu(op, wide), weights[f"{name}.dense.weight"]), name)
    return op("Reshape", x, shape), inputs


_Rounded = tuple[str, str, int]
"""Levels, a column of each token's step, and the level that stands for zero."""


def _rounded(op: _Graph, x: str) -> _Rounded:
    return _in_steps(op, x, op("ReduceMax", op("Abs", x), [1]), _TOP + 1, least_step=1e-9)


def _rounded_gelu(op: _Graph, x: str) -> _Rounded:
    return _in_steps(op, x, op("ReduceMax", x, [1]), _GELU_ZERO, least_step=_GELU_FLOOR / _GELU_ZERO)


def _in_steps(op: _Graph, x: str, largest: str, zero: int, least_step: float) -> _Rounded:
    steps = op("Max", op("Div", largest, np.float32(255 - zero)), np.float32(least_step))
    flat = op("Squeeze", steps, [1])
    zeros = op("Expand", np.uint8(zero), op("Shape", flat))
    return op("QuantizeLinear", x, flat, zeros, axis=0), steps, zero


def _times(op: _Graph, x: _Rounded, weight: Floats) -> str:
    levels, steps, zero = x
    weight_steps = (np.abs(weight).max(axis=1) / _TOP).clip(min=1e-12)
    rounded = np.rint(weight / weight_steps[:, None]).T
    if signed_products_are_exact():
        stored, stored_zero = rounded.astype(np.int8), np.zeros((), np.int8)
        return op("Mul", _product(op, levels, zero, stored, stored_zero, weight_steps), steps)
    unsigned = (rounded + _TOP + 1).astype(np.uint8)
    return op("Mul", _product(op, levels, zero, unsigned, np.uint8(_TOP + 1), weight_steps), steps)


def _product(op: _Graph, x: str, zero: int, weight: object, weight_zero: object, steps: Floats) -> str:
    inputs = x, weight, np.float32(1), steps, np.uint8(zero), weight_zero
    return op("MatMulIntegerToFloat", *inputs, domain=_CONTRIB)


@cache
def signed_products_are_exact() -> bool:
    """Without VNNI, x86 adds them in 16 bits, which overflow. Unsigned weights are slower, but exact."""
    op, size = _Graph(), 64
    x, weight = op("Cast", "x", to=TensorProto.UINT8), np.full((size, size), _TOP, np.int8)
    session = op.session("x", _product(op, x, 0, weight, np.int8(0), np.ones(size, np.float32)))
    return bool(
        (session.run(None, {"x": np.full((size, size), 255, np.float32)})[0] == 255 * _TOP * size).all()
    )
