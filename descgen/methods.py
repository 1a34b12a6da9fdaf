"""The default method and the published one, as the choices in which they differ."""

from collections.abc import Iterable
from typing import Literal

from descgen.languages import LANGUAGES
from descgen.settings import Settings

MethodName = Literal["default", "published"]

PUBLISHED_ENCODER = "sentence-transformers/all-mpnet-base-v2"


def models_of(
    method: MethodName, settings: Settings, *, checking: bool = True, languages: Iterable[str] = LANGUAGES
) -> list[str]:
    """The pretrained models that a method may load for texts in these languages, beside the chat model."""
    if method == "published":
        return [PUBLISHED_ENCODER]
    return [
        *map(settings.encoder_for, LANGUAGES),
        *([*map(settings.entailment_model_for, languages), settings.phrasing_model] if checking else []),
    ]
