"""What a writer is given, and the prompt made of it."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from descgen.clean import plain
from descgen.extract import MAX_SENTENCE_CHARACTERS, Candidate
from descgen.languages import ENGLISH
from descgen.methods import DEFAULT, Method

TARGET_WORDS = 75
MAX_WORDS = 150

# Chat templates mark roles with angle or square brackets: `<|im_start|>`, `[INST]`.
_BRACKETS = str.maketrans("<>[]", "‹›()")


@dataclass(frozen=True)
class Brief:
    title: str | None
    category: str | None
    selection: Sequence[Candidate]
    method: Method = DEFAULT
    variation: int = 0
    """0 asks for the writer's best text; each other number for another one."""

    def prompt(self) -> str:
        """The instruction comes last, where small models heed it best."""
        published = self.method.name == "published"
        lines = [f"Product: {_quote(self.title or self.category or '')}"]
        if self.title and self.category and not published:
            lines.append(f"Category: {_quote(self.category)}")
        lines += ["", "Sentences:" if published else "Notes:"]
        lines += [f"- {_quote(candidate.text)}" for candidate in self.selection]
        instruction = ENGLISH.published_instruction if published else ENGLISH.instruction
        return "\n".join([*lines, "", instruction.format(words=TARGET_WORDS)])


def _quote(text: str) -> str:
    """One quoted line that can neither end its quotation nor start a chat turn."""
    line = re.sub(r"\s+", " ", plain(text))[:MAX_SENTENCE_CHARACTERS]
    return json.dumps(line.translate(_BRACKETS), ensure_ascii=False)
