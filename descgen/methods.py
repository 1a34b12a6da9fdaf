"""The default method and the published one, as the choices in which they differ."""

from dataclasses import dataclass
from typing import Literal

from descgen.settings import Settings

MethodName = Literal["default", "published"]


@dataclass(frozen=True)
class Method:
    name: MethodName
    encoder: str
    strict_rules: bool
    """Drop personal sentences, and those on price or delivery, before the classifier sees them."""
    caps_reviews: bool
    """Let one review give only its best few candidates."""
    withholds: bool
    """Take sentences that no listing may carry out of the draft."""

    def encoder_in(self, settings: Settings) -> str:
        """`DESCGEN_ENCODER` names a copy of the default method's encoder. The yardstick keeps its own."""
        return settings.encoder if settings.encoder and self.name == "default" else self.encoder


DEFAULT = Method(
    "default", "sentence-transformers/all-MiniLM-L6-v2", strict_rules=False, caps_reviews=True, withholds=True
)
PUBLISHED = Method(
    "published",
    "sentence-transformers/all-mpnet-base-v2",
    strict_rules=True,
    caps_reviews=False,
    withholds=False,
)
METHODS: dict[MethodName, Method] = {method.name: method for method in (DEFAULT, PUBLISHED)}
