"""The file that holds a tuned model: a LoRA adapter, a head, and nothing of the base model."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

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
    """The base model's vector for `PROBE`."""

    def require_base(self, base: str, probe: _Floats) -> None:
        """On another base the adapter would give meaningless scores and no error."""
        if probe.shape != self.probe.shape or probe @ self.probe < 0.99:
            raise ModelError(f"{base} is not the model that {self.path.name} was trained on")

    def changes(self) -> dict[str, _Floats]:
        """What the adapter adds to the base's weights, by their names."""
        scale = self.header["adapter"]["lora_alpha"] / self.header["adapter"]["r"]
        layers = [name.removesuffix(".lora_A.weight") for name in self.lora if ".lora_A." in name]
        return {
            f"{layer.removeprefix('base_model.model.')}.weight": scale
            * (self.lora[f"{layer}.lora_B.weight"] @ self.lora[f"{layer}.lora_A.weight"])
            for layer in layers
        }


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
