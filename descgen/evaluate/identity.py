"""Names that change whenever a result could: of code, weights, models and settings."""

import ast
import hashlib
from collections.abc import Iterable
from functools import cache
from importlib.metadata import version
from pathlib import Path

from descgen.evaluate.cache import digest
from descgen.extract.classify import weights_for
from descgen.languages import LANGUAGES
from descgen.models.hardware import has_gpu
from descgen.models.hub import COMPOSER, WEIGHTS, folder_of, has_bfloat16_units
from descgen.settings import Settings

PACKAGE = Path(__file__).parent.parent

_LIBRARIES = (
    *("bm25s", "ftfy", "lingua-language-detector", "onnxruntime", "peft", "pystemmer", "rouge-score"),
    *("scikit-learn", "sentence-transformers", "sentencex", "simplemma", "torch", "transformers"),
)
_WRITER_SETTINGS = {"writer", "local_model", *(name for name in Settings.model_fields if "llm_" in name)}


def code_id(files: Iterable[Path]) -> str:
    """Comments and layout do not count."""
    return digest([_syntax_id(file.read_bytes()) for file in sorted(files)])


def model_id(model: str) -> str:
    folder = folder_of(model).resolve()
    if not Path(model).is_dir():
        return f"{model}@{folder.name}"  # a snapshot is named by its commit
    files = [(file, file.stat()) for file in sorted(folder.rglob("*")) if file.is_file()]
    return digest([(file, stat.st_size, stat.st_mtime_ns) for file, stat in files])


def method_id(settings: Settings, models: Iterable[str]) -> str:
    """All but the writer. `models` are the pretrained ones that the result needs."""
    weights = [*sorted(WEIGHTS.glob("*.safetensors")), *(weights_for(code, settings) for code in LANGUAGES)]
    return digest(
        code_id(PACKAGE.rglob("*.py")),
        [_file_id(file) for file in weights],
        [model_id(model) for model in models],
        settings.model_dump(mode="json", exclude=_WRITER_SETTINGS),
        [version(library) for library in _LIBRARIES],
        has_bfloat16_units(),
        has_gpu(),
    )


def writer_id(settings: Settings) -> str:
    """All that decides a reply, beside the prompt. The code holds the way it samples."""
    folder = PACKAGE / "write"
    match settings.writer:
        case "local":
            code = [*folder.glob("*.py"), *(PACKAGE / "models/int8").glob("*.py")]
            composer = settings.local_model or (model_id(settings.phrasing_model), _file_id(COMPOSER))
            return digest(model_id(settings.chat_model), composer, code_id(code), has_gpu())
        case "openai":
            endpoint = str(settings.llm_base_url), settings.llm_model, settings.llm_max_tokens
            return digest(endpoint, code_id([folder / "openai.py"]))
        case "extractive":
            return "extractive"


def _file_id(file: Path) -> str:
    return hashlib.blake2b(file.read_bytes()).hexdigest()


@cache
def _syntax_id(source: bytes) -> str:
    return digest(ast.dump(ast.parse(source)))
