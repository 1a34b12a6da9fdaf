"""Where pretrained models come from, a folder or the Hugging Face hub, and what they run on."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from descgen.errors import DescgenError, ModelError

WEIGHTS = Path(__file__).parent.parent / "weights"
SKIMMER = WEIGHTS / "skimmer-en.safetensors"
READER = WEIGHTS / "reader.safetensors"
STATEMENTS = WEIGHTS / "statements.tsv"
EDITOR = WEIGHTS / "editor.safetensors"
PHRASER = WEIGHTS / "phraser.safetensors"
COMPOSER = WEIGHTS / "composer.safetensors"
REGULATED = WEIGHTS / "regulated.safetensors"

# Pickled weights are never fetched.
_FILES: dict[str, Any] = {
    "allow_patterns": ["*.json", "*.jinja", "*.model", "*.txt", "model*.safetensors"],
    "ignore_patterns": ["onnx/*", "openvino/*"],
}


def download_bytes(model: str) -> int:
    """How much `folder_of` is going to download."""
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import DryRunError

    if Path(model).is_dir():
        return 0
    with loading(model):
        try:
            files = snapshot_download(model, dry_run=True, **_FILES)
        except DryRunError:
            return 0  # offline, where a cached model still loads
    return sum(file.file_size or 0 for file in files if file.will_download)


def folder_of(model: str) -> Path:
    from huggingface_hub import snapshot_download

    with loading(model):
        return Path(model if Path(model).is_dir() else snapshot_download(model, **_FILES))


@contextmanager
def loading(model: str) -> Iterator[None]:
    try:
        yield
    except DescgenError:
        raise
    except Exception as error:  # the tokenizers and ONNX Runtime raise nothing narrower
        cause = str(error).strip().partition("\n")[0]
        raise ModelError(f"cannot load {model}, as a folder or from Hugging Face: {cause}") from error


def has_bfloat16_units() -> bool:
    """Without them, bfloat16 matrix products are emulated, up to ten times slower than float32."""
    import torch

    capabilities = torch.cpu.get_capabilities()
    in_use = torch.backends.cpu.get_cpu_capability() == "AVX512"
    return in_use and bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))
