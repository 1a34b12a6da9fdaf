"""The method's settings: arguments, or `DESCGEN_*` variables."""

from typing import Annotated, Any, Literal, Self

from pydantic import DirectoryPath, Field, HttpUrl, SecretStr, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from descgen.errors import InputError
from descgen.languages import LanguageCode
from descgen.style import BannedWords, Layout, Length, Style, Tone, Voice

WriterName = Literal["local", "openai", "extractive"]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="DESCGEN_", env_ignore_empty=True, frozen=True, hide_input_in_errors=True
    )

    writer: WriterName = "local"
    local_model: str | None = None
    llm_base_url: HttpUrl | None = None
    llm_model: str | None = None
    llm_api_key: SecretStr | None = None
    llm_timeout_seconds: float = Field(default=120, gt=0)
    llm_max_tokens: int = Field(default=2048, gt=0)
    llm_attempts: int = Field(default=4, gt=0)
    llm_concurrency: int = Field(default=4, gt=0, le=64)
    revisions: int = Field(default=2, ge=0, le=5)
    least_facts: int = Field(default=4, gt=0, le=6)
    lone_remarks: bool = False
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    multilingual_encoder: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    entailment_model: str = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
    multilingual_entailment_model: str = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
    phrasing_model: str = "ibm-granite/granite-4.0-350m"
    classifier: DirectoryPath | None = None
    language: LanguageCode | None = None
    threshold: int = Field(default=20, gt=0)
    max_per_review: int = Field(default=5, gt=0)
    window: int = Field(default=500, gt=0)
    contested_reviews: int = Field(default=3, gt=0)
    contested_share: float = Field(default=0.25, ge=0, le=1)
    length: Length = Style().length
    tone: Tone = Style().tone
    layout: Layout = Style().layout
    banned_words: Annotated[BannedWords, NoDecode] = ()
    voice: Annotated[Voice, NoDecode] = ()

    @property
    def style(self) -> Style:
        """For a seller who has set none."""
        return Style(**self.model_dump(include=set(Style.model_fields)))

    @property
    def chat_model(self) -> str:
        """What the `local` writer loads for a prompt that the composer cannot follow."""
        return self.local_model or "HuggingFaceTB/SmolLM3-3B"

    def encoder_for(self, language: str) -> str:
        return self.encoder if language == "en" else self.multilingual_encoder

    def entailment_model_for(self, language: str) -> str:
        return self.entailment_model if language == "en" else self.multilingual_entailment_model

    @classmethod
    def from_environment(cls, **overrides: Any) -> Self:
        """Like the constructor, but ignores `None` and names the variable at fault."""
        try:
            return cls(**{name: value for name, value in overrides.items() if value is not None})
        except ValidationError as error:
            faults = (f"DESCGEN_{str(fault['loc'][0]).upper()}: {fault['msg']}" for fault in error.errors())
            raise InputError("; ".join(faults)) from None
