"""The default method and the published one, as the choices in which they differ."""

from typing import Literal

from descgen.languages import LANGUAGES
from descgen.settings import Settings

MethodName = Literal["default", "published"]

PUBLISHED_ENCODER = "sentence-transformers/all-mpnet-base-v2"


def models_of(method: MethodName, settings: Settings, *, checking: bool = True) -> list[str]:
    """The pretrained models that a method may load, beside the writer's."""
    if method == "published":
        return [PUBLISHED_ENCODER]
    return [
        *map(settings.encoder_for, LANGUAGES),
        *([*map(settings.entailment_model_for, LANGUAGES), settings.phrasing_model] if checking else []),
    ]
