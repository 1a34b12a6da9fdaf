"""A pretrained model's folder."""

import json
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import ml_dtypes  # noqa: F401 - which teaches numpy bfloat16
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from descgen.models.adapters import Adapter
from descgen.models.int8.graph import Floats

# Several tuned models have one base, most of which is its table of words.
_IN_USE: WeakValueDictionary[tuple[Path, str], NDArray[Any]] = WeakValueDictionary()


class Checkpoint:
    """Reads a weight when it is asked for, so that the full-size model is never in memory."""

    def __init__(self, folder: Path, adapter: Adapter | None = None) -> None:
        self.config: dict[str, Any] = json_in(folder, "config.json")
        self._adapter = adapter
        self._places: dict[str, tuple[Path, str]] = {}
        for shard in folder.glob("model*.safetensors"):
            with safe_open(shard, framework="numpy") as file:
                self._places |= {_unprefixed(name): (shard, name) for name in file.keys()}  # noqa: SIM118

    def __contains__(self, name: str) -> bool:
        return name in self._places

    def __getitem__(self, name: str) -> Floats:
        return self.tuned(name).astype(np.float32, copy=False)

    def tuned(self, name: str) -> NDArray[Any]:
        """With the adapter folded in. A weight that it leaves alone keeps the file's precision."""
        change = self._adapter.change_to(name) if self._adapter else None
        return self.stored(name) if change is None else self.stored(name).astype(np.float32) + change

    def stored(self, name: str) -> NDArray[Any]:
        """In the file's own precision, and unchanged."""
        if name not in self:
            raise ValueError(f"no model*.safetensors file holds {name}")
        shard, stored_name = place = self._places[name]
        if (weight := _IN_USE.get(place)) is None:
            with safe_open(shard, framework="numpy", backend="pread") as file:
                weight = _IN_USE[place] = file.get_tensor(stored_name)
        return weight


def json_in(folder: Path, name: str) -> Any:
    """Empty if there is no such file."""
    return json.loads((folder / name).read_bytes()) if (folder / name).is_file() else {}


def _unprefixed(name: str) -> str:
    first, _, rest = name.partition(".")
    return rest if first in {"bert", "deberta", "model"} else name
