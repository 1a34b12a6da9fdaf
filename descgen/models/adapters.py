"""The file that holds a tuned model: a LoRA adapter, a head, and nothing of the base model."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from descgen.errors import ModelError

FORMAT = 1
PROBE = "The lid locks with one hand."

_Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Adapter:
    path: Path
    header: dict[str, Any]
    """The arguments of `TunedModel`."""
    lora: dict[str, _Floats]
    head: dict[str, _Floats]
    probe: _Floats
    """Tells the base model from others. An encoder's is its vector for `PROBE`."""

    def require_base(self, base: str, probe: _Floats) -> None:
        """On another base the adapter would give meaningless scores and no error."""
        if probe.shape != self.probe.shape or probe @ self.probe < 0.99:
            raise ModelError(f"{base} is not the model that {self.path.name} was trained on")

    def change_to(self, weight: str) -> _Floats | None:
        """What the adapter adds to one of the base's weights, if anything."""
        layer = f"base_model.model.{weight.removesuffix('.weight')}"
        if f"{layer}.lora_A.weight" not in self.lora:
            return None
        scale: float = self.header["adapter"]["lora_alpha"] / self.header["adapter"]["r"]
        return scale * (self.lora[f"{layer}.lora_B.weight"] @ self.lora[f"{layer}.lora_A.weight"])


def write_adapter(
    path: Path,
    header: Mapping[str, Any],
    lora: Mapping[str, _Floats],
    head: Mapping[str, NDArray[Any]],
    probe: _Floats,
) -> None:
    tensors = {name: weight.astype(np.float16) for name, weight in lora.items()}
    others = {"probe": probe, **{f"head.{name}": weight for name, weight in head.items()}}
    save_file(tensors | others, path, metadata={"descgen": json.dumps({"format": FORMAT, **header})})


def read_adapter(path: Path) -> Adapter:
    try:
        with safe_open(path, framework="numpy") as file:
            header = json.loads((file.metadata() or {})["descgen"])
            tensors = {name: file.get_tensor(name).astype(np.float32) for name in file.keys()}  # noqa: SIM118
        if header.pop("format") > FORMAT:
            raise ModelError(f"{path} was made by a newer descgen")
        head = {n.removeprefix("head."): tensors.pop(n) for n in list(tensors) if n.startswith("head.")}
        probe = tensors.pop("probe")
    except (OSError, SafetensorError, KeyError):
        raise ModelError(f"{path} is not a file of descgen's weights") from None
    return Adapter(path, header, tensors, head, probe)
