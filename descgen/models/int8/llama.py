"""A Llama decoder, as in the SmolLM writers."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from descgen.models.hardware import threads
from descgen.models.int8.checkpoint import Checkpoint
from descgen.models.int8.graph import CONTRIB, Floats, Graph
from descgen.models.int8.matmul import rotated, times

_OTHER_KINDS = ("rope_scaling", "use_sliding_window", "attention_bias", "mlp_bias", "quantization_config")
_TOKENS_PER_RUN = 256
_ROOM_STEP = 256


class Llama:
    """Remembers the keys and values of the tokens that it has read. For one thread at a time."""

    def __init__(self, weights: Checkpoint) -> None:
        config = self._config = weights.config
        self._words = weights.stored("embed_tokens.weight")
        self._head_size = config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"]
        shape = 2 * config["num_hidden_layers"], 1, config["num_key_value_heads"], 0, self._head_size
        self._memory = np.zeros(shape, np.float32)
        op = Graph()
        self._logits, self._present = _layers(op, weights)
        inputs = dict.fromkeys(("embedded", "cos", "sin", *(f"past{n}" for n in range(shape[0]))), np.float32)
        counts = {"last_place": np.int32, "length": np.int32, "first_wanted": np.int64}
        self._session = op.session(inputs | counts, [self._logits, *self._present], threads())

    @staticmethod
    def fits(config: Mapping[str, Any]) -> bool:
        is_plain = (
            not any(map(config.get, _OTHER_KINDS)) and _rope(config).get("rope_type", "default") == "default"
        )
        is_whole = "rope_theta" in _rope(config) and {"num_key_value_heads", "rms_norm_eps"} <= config.keys()
        is_llama = config.get("model_type") in {"llama", "smollm3"} and config.get("hidden_act") == "silu"
        return is_llama and is_plain and is_whole

    def read(self, tokens: Sequence[int], start: int, wanted: int) -> Floats:
        """The logits after the last `wanted` of these tokens, which follow the first `start` read."""
        self._make_room(start + len(tokens))
        # So many at once keep the activations small.
        while len(tokens) > _TOKENS_PER_RUN + wanted:
            self._run(tokens[:_TOKENS_PER_RUN], start, 1)
            tokens, start = tokens[_TOKENS_PER_RUN:], start + _TOKENS_PER_RUN
        return self._run(tokens, start, wanted)

    def _run(self, tokens: Sequence[int], start: int, wanted: int) -> Floats:
        length = start + len(tokens)
        fed = {
            "embedded": self._words[list(tokens)].astype(np.float32),
            "cos": self._cos,
            "sin": self._sin,
            "last_place": np.array([length - 1], np.int32),
            "length": np.array([length], np.int32),
            "first_wanted": np.array([-wanted]),
        }
        bound = self._session.io_binding()
        bound.bind_output(self._logits)
        for name, value in fed.items():
            bound.bind_cpu_input(name, value)
        # With one buffer for past and present, attention appends to it instead of copying it.
        for number, (present, memory) in enumerate(zip(self._present, self._memory, strict=True)):
            place = "cpu", 0, np.float32, memory.shape, memory.ctypes.data
            bound.bind_input(f"past{number}", *place)
            bound.bind_output(present, *place)
        self._session.run_with_iobinding(bound)
        logits: Floats = bound.get_outputs()[0].numpy().copy()
        return logits

    def _make_room(self, length: int) -> None:
        if (lacking := length - self._memory.shape[3]) > 0:
            self._memory = np.pad(self._memory, [(0, 0)] * 3 + [(0, lacking + _ROOM_STEP), (0, 0)])
            speeds = float(_rope(self._config)["rope_theta"]) ** -(
                np.arange(0, self._head_size, 2) / self._head_size
            )
            angles = np.outer(np.arange(self._memory.shape[3]), speeds)
            self._cos, self._sin = np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32)


def _rope(config: Mapping[str, Any]) -> Mapping[str, Any]:
    """transformers 5 saves these settings apart."""
    return config.get("rope_parameters") or config


def _layers(op: Graph, weights: Checkpoint) -> tuple[str, list[str]]:
    """The logits, and each layer's keys and values."""
    config, present = weights.config, list[str]()

    def normalised(x: str, name: str) -> str:
        return op(
            "SimplifiedLayerNormalization", x, weights[f"{name}.weight"], epsilon=config["rms_norm_eps"]
        )

    def linear(x: str, *names: str) -> str:
        weight = np.concatenate([weights.stored(f"{name}.weight") for name in names])
        return times(op, rotated(op, x, weight.shape[1]), weight)

    x = "embedded"
    # Despite the name, a 1 stands for a layer that has rotary positions.
    for number, has_positions in enumerate(config.get("no_rope_layers") or [1] * config["num_hidden_layers"]):
        layer = f"layers.{number}"
        packed = linear(
            normalised(x, f"{layer}.input_layernorm"), *(f"{layer}.self_attn.{p}_proj" for p in "qkv")
        )
        context, *remembered = op.several(
            3,
            "GroupQueryAttention",
            *(op("Unsqueeze", packed, [0]), "", "", f"past{2 * number}", f"past{2 * number + 1}"),
            *("last_place", "length", *(("cos", "sin") if has_positions else ())),
            domain=CONTRIB,
            num_heads=config["num_attention_heads"],
            kv_num_heads=config["num_key_value_heads"],
            do_rotary=has_positions,
        )
        present += remembered
        x = op("Add", x, linear(context, f"{layer}.self_attn.o_proj"))
        both = linear(
            normalised(x, f"{layer}.post_attention_layernorm"),
            f"{layer}.mlp.gate_proj",
            f"{layer}.mlp.up_proj",
        )
        gate, up = op.several(2, "Split", both, axis=1, num_outputs=2)
        wide = op("Mul", op("QuickGelu", gate, domain=CONTRIB, alpha=1.0), up)  # which is SiLU
        x = op("Add", x, linear(wide, f"{layer}.mlp.down_proj"))
    last = op("Slice", x, "first_wanted", [np.iinfo(np.int64).max], [0])
    return linear(
        normalised(last, "norm"), "lm_head" if "lm_head.weight" in weights else "embed_tokens"
    ), present
