"""A writer that is asked each prompt once."""

from functools import cached_property

from descgen.errors import BadDraftError
from descgen.evaluate.identity import writer_id
from descgen.evaluate.workspace import Workspace
from descgen.write import Writer, load_writer
from descgen.write.brief import Brief


class KeptReplies:
    """Keeps the raw reply, so that a change to the check or the repair costs no new one."""

    def __init__(self, workspace: Workspace) -> None:
        self._settings = workspace.settings
        self.id = writer_id(self._settings)
        self.generative = self._settings.writer != "extractive"
        self.unanswered = 0
        """Prompts that got no reply, which the next run asks again."""
        self._cache = workspace.cache("replies", str, self.id)
        if self._settings.writer != "local":
            _ = self._writer  # a wrong setting shows now; the local model loads only if it is needed

    def write(self, brief: Brief) -> str:
        if not self.generative:  # it reads more of a brief than the prompt
            return self._writer.write(brief)
        key = brief.prompt(), brief.max_words, brief.language.code, brief.variation
        try:
            return self._cache.get_or(key, lambda: self._writer.write(brief))
        except BadDraftError:
            self.unanswered += 1
            raise

    @cached_property
    def _writer(self) -> Writer:
        return load_writer(self._settings)
