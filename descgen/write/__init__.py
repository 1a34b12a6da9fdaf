"""The third step: the agreed points become a text."""

from typing import Protocol

from descgen.settings import Settings
from descgen.write.meter import Meter, unmetered
from descgen.write.prompt import Prompt


class Writer(Protocol):
    @property
    def generative(self) -> bool:
        """Whether the words are a language model's own."""

    def write(self, prompt: Prompt) -> str:
        """The reply as it came, or a `WriterError`."""


def load_writer(settings: Settings, meter: Meter = unmetered) -> Writer:
    # Imported here so that only the chosen writer's libraries load.
    match settings.writer:
        case "local":
            from descgen.write.local import LocalWriter

            return LocalWriter(settings, meter)
        case "openai":
            from descgen.write.openai import OpenAIWriter

            return OpenAIWriter(settings, meter)
        case "extractive":
            from descgen.write.extractive import ExtractiveWriter

            return ExtractiveWriter()
