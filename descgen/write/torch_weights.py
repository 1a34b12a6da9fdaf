"""Eight-bit weights for any model of transformers on the CPU, with kernels that ship in torch."""

from pathlib import Path

import torch
from safetensors import safe_open

from descgen.models.hub import has_bfloat16_units

# Up to this many rows, reading the weights costs more than the arithmetic.
_FEW_ROWS = 16
# Widened this many weight rows at a time, the copy stays in the processor's cache.
_SLICE = 512
# The eight-bit kernel has no loop for a remainder.
_ALIGNMENT = 32


class Int8Linear(torch.nn.Module):
    """A bfloat16 linear layer, kept as eight-bit weights with one scale for each output."""

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor | None, prompt_dtype: torch.dtype) -> None:
        super().__init__()
        self.bias = bias
        self.prompt_dtype = prompt_dtype
        self.scales = (weight.abs().amax(dim=1) / 127).clamp(min=1e-12).bfloat16()
        self.levels = torch.empty(weight.shape, dtype=torch.int8)
        for rows, scales, levels in zip(
            *(t.split(_SLICE) for t in (weight, self.scales, self.levels)), strict=True
        ):
            levels.copy_((rows.float() / scales[:, None]).round_().clamp_(-127, 127))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        rows = x.reshape(-1, x.shape[-1])
        if len(rows) <= _FEW_ROWS:
            out = torch._weight_int8pack_mm(rows.contiguous(), self.levels, self.scales)
        else:
            rows = rows.to(self.prompt_dtype)
            parts = [rows @ levels.to(self.prompt_dtype).T for levels in self.levels.split(_SLICE)]
            out = torch.cat(parts, dim=1).mul_(self.scales).to(x.dtype)
        out = out.reshape(*x.shape[:-1], -1)
        return out if self.bias is None else out + self.bias


def quantize(model: torch.nn.Module, checkpoint: Path) -> None:
    """Replace the linear layers of a model that was just loaded from `checkpoint`."""
    prompt_dtype = torch.bfloat16 if has_bfloat16_units() else torch.float32
    layers = {
        name: layer
        for name, layer in model.named_modules()
        if type(layer) is torch.nn.Linear and layer.in_features % _ALIGNMENT == 0
    }
    # The model's own tensors map the file, and would all stay resident once touched: read copies instead.
    for shard in checkpoint.glob("model*.safetensors"):
        with safe_open(shard, framework="pt", backend="pread") as file:
            for name in [name for name in layers if f"{name}.weight" in file.keys()]:  # noqa: SIM118
                weight = file.get_tensor(f"{name}.weight")
                model.set_submodule(name, Int8Linear(weight, layers.pop(name).bias, prompt_dtype))
    for name, tied in layers.items():
        model.set_submodule(name, Int8Linear(tied.weight.detach(), tied.bias, prompt_dtype))
