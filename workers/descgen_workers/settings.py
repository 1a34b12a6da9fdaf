"""The service's settings, from `DESCGEN_*` variables. docs/settings.md explains each."""

from typing import Literal

from pydantic import Field, SecretStr

from descgen.settings import Settings


class ServiceSettings(Settings):
    database_url: SecretStr = SecretStr("sqlite:///descgen.db")
    kafka_bootstrap_servers: str | None = None
    topic_prefix: str = Field(default="descgen.", pattern=r"^[\w.-]{0,200}$")
    topic_partitions: int = Field(default=12, gt=0)
    topic_replication_factor: int | None = Field(default=None, gt=0)
    default_seller: str = Field(default="default", min_length=1, max_length=255)

    growth_candidates: int = Field(default=20, gt=0)
    growth_ratio: float = Field(default=0.2, ge=0)
    changed_sentences: int = Field(default=5, ge=0)
    quiet_seconds: float = Field(default=5, ge=0)
    max_wait_seconds: float = Field(default=300, ge=0)
    pending_hold_seconds: float = Field(default=3600, ge=0)
    rejected_hold_seconds: float = Field(default=7 * 24 * 3600, ge=0)
    recheck_seconds: float = Field(default=60, ge=0)

    lease_seconds: float = Field(default=30, gt=0)
    shutdown_seconds: float = Field(default=20, ge=0)
    http_host: str = "127.0.0.1"
    log_level: Literal["debug", "info", "warning", "error"] = "info"
