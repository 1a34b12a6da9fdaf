"""The default writer: models in this process."""

from functools import cached_property

from descgen.settings import Settings
from descgen.write import Writer
from descgen.write.composer import Composer
from descgen.write.meter import Meter, unmetered
from descgen.write.prompt import Prompt


class LocalWriter:
    """The composer writes, unless a chat model is set or the prompt holds wishes that only one can follow."""

    generative = True

    def __init__(self, settings: Settings, meter: Meter = unmetered) -> None:
        self._model, self._meter = settings.chat_model, meter
        self._composer = None if settings.local_model else Composer(settings.phrasing_model, meter)
        _ = self._composer or self._chat_model  # so that a model that cannot be loaded shows at once

    def write(self, prompt: Prompt) -> str:
        if self._composer and prompt.material:
            return self._composer.write(prompt.material, prompt.language, prompt.max_tokens)
        return self._chat_model.write(prompt)

    @cached_property
    def _chat_model(self) -> Writer:
        from descgen.write.chat_model import ChatModel  # which takes seconds to import

        return ChatModel(self._model, self._meter)
