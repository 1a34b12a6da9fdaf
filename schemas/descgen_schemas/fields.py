"""Field types that several events share, and the limits on them."""

import re
from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

MAX_EVENT_BYTES = 512 * 1024
MAX_REVIEW_CHARACTERS = 50_000
MAX_DESCRIPTION_CHARACTERS = 200_000
MAX_EDITED_CHARACTERS = 10_000
MAX_LABEL_CHARACTERS = 2_000

# Valid in JSON, but not in a database: NUL, and the half emoji that is left when a text is shortened.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def _storable(value: Any) -> Any:
    if isinstance(value, dict):
        return {_storable(name): _storable(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_storable(item) for item in value]
    return _UNSTORABLE.sub("", value) if isinstance(value, str) else value


def _blank_as_none(value: Any) -> Any:
    return None if isinstance(value, str) and not value.strip() else value


def _whole_number_as_text(value: Any) -> Any:
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    return str(value) if type(value) is int else value


def in_utc(time: datetime | None) -> datetime | None:
    """The years 1 and 9999 are how programs spell "no time"."""
    if time is None or not 1 < time.year < 9999:
        return None
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


Storable = BeforeValidator(_storable)
Id = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=255, pattern=r"^[^\x00-\x1f]*$"),
    BeforeValidator(_whole_number_as_text, json_schema_input_type=str | int),
]
OptionalId = Annotated[Id | None, BeforeValidator(_blank_as_none)]
Label = Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_LABEL_CHARACTERS), Storable]
OptionalMoment = Annotated[datetime | None, BeforeValidator(_blank_as_none), AfterValidator(in_utc)]


class Model(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="ignore",
        hide_input_in_errors=True,
        use_attribute_docstrings=True,
        allow_inf_nan=False,
    )


class Event(Model):
    """The data of one CloudEvent."""

    name: ClassVar[str]

    shop: OptionalId = Field(default=None, description="Scopes every id. Leave it out if there is one shop.")

    @classmethod
    def type(cls) -> str:
        return f"descgen.{cls.name}.v1"
