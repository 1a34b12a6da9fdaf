"""An ONNX graph, written as calls."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

Floats = NDArray[np.float32]

CONTRIB = "com.microsoft"
# Larger constants go beside the graph, since a protobuf message ends at 2 GB.
_INLINE_BYTES = 2**16


class Graph:
    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._constants: dict[str, NDArray[Any]] = {}

    def __call__(self, operator: str, *inputs: object, **attributes: Any) -> str:
        """Adds a node and returns its output's name. An input is such a name, or a constant."""
        return self.several(1, operator, *inputs, **attributes)[0]

    def several(self, count: int, operator: str, *inputs: object, **attributes: Any) -> list[str]:
        names = [given if isinstance(given, str) else self.constant(given) for given in inputs]
        outputs = [f"n{len(self._nodes)}.{number}" for number in range(count)]
        self._nodes.append(helper.make_node(operator, names, outputs, **attributes))
        return outputs

    def constant(self, value: object) -> str:
        self._constants[name := f"c{len(self._constants)}"] = np.asarray(value, order="C")
        return name

    def session(self, inputs: Mapping[str, type], outputs: Sequence[str], threads: int = 1) -> Any:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read at import
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        graph = helper.make_graph(
            self._nodes,
            "descgen",
            [helper.make_tensor_value_info(name, _type_of(kind), None) for name, kind in inputs.items()],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            [_tensor(name, value) for name, value in self._constants.items()],
        )
        versions = [helper.make_opsetid("", 20), helper.make_opsetid(CONTRIB, 1)]
        model = helper.make_model(graph, ir_version=10, opset_imports=versions).SerializeToString()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.force_spinning_stop", "1")  # other models run in between
        # It would fuse in SkipLayerNormalization, which is five times slower than its parts.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.enable_mem_pattern = False  # one plan for each shape, and there are thousands
        large = {name: value for name, value in self._constants.items() if value.nbytes > _INLINE_BYTES}
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(value) for value in large.values()]
        options.add_external_initializers(list(large), values)
        return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"], enable_fallback=False)


def _type_of(kind: object) -> int:
    return helper.np_dtype_to_tensor_dtype(np.dtype(kind))  # type: ignore[call-overload]


def _tensor(name: str, value: NDArray[Any]) -> TensorProto:
    if value.nbytes <= _INLINE_BYTES:
        return numpy_helper.from_array(value, name)
    tensor = TensorProto(name=name, data_type=_type_of(value.dtype), dims=value.shape)
    tensor.data_location = TensorProto.EXTERNAL
    tensor.external_data.add(key="location", value=name)
    return tensor
