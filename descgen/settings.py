"""The method's settings: arguments, or `DESCGEN_*` variables."""

from typing import Any, Literal, Self

from pydantic import Field, HttpUrl, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from descgen.errors import InputError

WriterName = Literal["local", "openai", "extractive"]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="DESCGEN_", env_ignore_empty=True, frozen=True, hide_input_in_errors=True
    )

    writer: WriterName = "local"
    local_model: str = "HuggingFaceTB/SmolLM3-3B"
    llm_base_url: HttpUrl | None = None
    llm_model: str | None = None
    llm_api_key: SecretStr | None = None
    llm_timeout_seconds: float = Field(default=120, gt=0)
    llm_max_tokens: int = Field(default=2048, gt=0)
    llm_attempts: int = Field(default=4, gt=0)
    encoder: str | None = None
    threshold: int = Field(default=20, gt=0)
    max_per_review: int = Field(default=5, gt=0)
    window: int = Field(default=2000, gt=0)

    @classmethod
    def from_environment(cls, **overrides: Any) -> Self:
        """Like the constructor, but ignores `None` and names the variable at fault."""
        try:
            return cls(**{name: value for name, value in overrides.items() if value is not None})
        except ValidationError as error:
            faults = (f"DESCGEN_{str(fault['loc'][0]).upper()}: {fault['msg']}" for fault in error.errors())
            raise InputError("; ".join(faults)) from None
