"""A writer that is asked each prompt once."""

from functools import cached_property

from descgen.errors import BadDraftError
from descgen.evaluate.identity import writer_id
from descgen.evaluate.workspace import Workspace
from descgen.write import Writer, load_writer
from descgen.write.prompt import Prompt


class KeptReplies:
    """Keeps the raw reply, so that a change to the check costs no new one."""

    def __init__(self, workspace: Workspace) -> None:
        self._settings = workspace.settings
        self.id = writer_id(self._settings)
        self.generative = self._settings.writer != "extractive"
        self.unanswered = 0
        """Prompts that got no reply, which the next run asks again."""
        self._cache = workspace.cache("replies", str, self.id)
        if self._settings.writer != "local":
            _ = self._writer  # a wrong setting shows now; the local model loads only if it is needed

    def write(self, prompt: Prompt) -> str:
        if not self.generative:
            return self._writer.write(prompt)
        key = prompt.chat, prompt.revision, prompt.max_words, prompt.language.code, prompt.variation
        try:
            return self._cache.get_or(key, lambda: self._writer.write(prompt))
        except BadDraftError:
            self.unanswered += 1
            raise

    @cached_property
    def _writer(self) -> Writer:
        return load_writer(self._settings)
