"""What a writer is given, and the prompt made of it."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from descgen.extract.pool import PooledSentence
from descgen.extract.sentences import MAX_SENTENCE_CHARACTERS
from descgen.languages import ENGLISH, Language
from descgen.methods import MethodName
from descgen.style import Style
from descgen.text.clean import plain

PUBLISHED_WORDS = 75
MAX_WORDS = 150
# The check enforces the whole list; a long one in the prompt only distracts.
_BANNED_WORDS_SHOWN = 20

# Chat templates mark roles with angle or square brackets: `<|im_start|>`, `[INST]`.
_BRACKETS = str.maketrans("<>[]", "‹›()")


@dataclass(frozen=True)
class Brief:
    title: str | None
    category: str | None
    selection: Sequence[PooledSentence]
    language: Language = field(default=ENGLISH, repr=False)
    style: Style = field(default_factory=Style)
    method: MethodName = "default"
    variation: int = 0
    """0 asks for the writer's best text; each other number for another one."""

    @property
    def max_words(self) -> int:
        return MAX_WORDS if self.method == "published" else self.style.max_words

    def prompt(self) -> str:
        """The instruction comes last, where small models heed it best."""
        prompts, published = self.language.prompts, self.method == "published"
        lines = [] if published else [prompts.example, ""]
        if self.title or published:  # the default writer would take a category for a name: "Knits is soft"
            lines.append(f"{prompts.product}: {_quote(self.title or self.category or '')}")
        if self.category and not published:
            lines.append(f"{prompts.category}: {_quote(self.category)}")
        lines += ["", f"{prompts.sentences if published else prompts.notes}:"]
        lines += [f"- {_quote(candidate.text)}" for candidate in self.selection]
        instruction = (
            prompts.published_instruction.format(words=PUBLISHED_WORDS) if published else self._instruction()
        )
        return "\n".join([*lines, "", instruction])

    def _instruction(self) -> str:
        prompts, style = self.language.prompts, self.style
        wishes = [prompts.tones[style.tone]]
        if style.banned_words:
            wishes.append(
                prompts.banned.format(words=", ".join(map(_quote, style.banned_words[:_BANNED_WORDS_SHOWN])))
            )
        return prompts.instruction.format(
            sentences=style.target_sentences, words=style.target_words, style=" ".join(wishes)
        )


def _quote(text: str) -> str:
    """One quoted line that can neither end its quotation nor start a chat turn."""
    line = re.sub(r"\s+", " ", plain(text))[:MAX_SENTENCE_CHARACTERS]
    return json.dumps(line.translate(_BRACKETS), ensure_ascii=False)
