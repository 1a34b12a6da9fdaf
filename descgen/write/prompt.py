"""What a writer is asked, in the forms that the three writers need."""

import json
import re
from dataclasses import dataclass, field
from typing import Literal, TypedDict

from descgen.extract.sentences import MAX_SENTENCE_CHARACTERS
from descgen.languages import ENGLISH, Language
from descgen.text.clean import plain

OPENING_FACTS = 3
MAX_WORDS = 150

# Chat templates mark roles with angle or square brackets: `<|im_start|>`, `[INST]`.
_BRACKETS = str.maketrans("<>[]", "‹›()")


class Message(TypedDict):
    role: Literal["user", "assistant"]
    content: str


@dataclass(frozen=True)
class Material:
    """What the composer writes from."""

    statements: tuple[str, ...]
    noun: str
    title: str
    stressed: tuple[str, ...] = ()
    """The title's words that are worth telling."""
    kept: tuple[str, ...] = ()
    """The sentences of the last attempt, up to the first that failed."""
    failed: tuple[str, ...] = ()


@dataclass(frozen=True)
class Prompt:
    chat: tuple[Message, ...]
    """All but the last message are the same for every product."""
    plain: str = ""
    """The text of the writer that has no model."""
    language: Language = field(default=ENGLISH, repr=False)
    max_words: int = MAX_WORDS
    variation: int = 0
    """0 asks for the writer's best text; each other number for another one."""
    material: Material | None = None
    """There is none if the prompt holds wishes, which take a chat model."""
    revision: tuple[Message, ...] = ()
    """The last attempt and what to mend in it, for a chat model."""

    @property
    def max_tokens(self) -> int:
        return round(self.max_words * self.language.prompts.tokens_per_word)


def user(content: str) -> Message:
    return {"role": "user", "content": content}


def assistant(content: str) -> Message:
    return {"role": "assistant", "content": content}


def one_line(text: str, most: int = MAX_SENTENCE_CHARACTERS) -> str:
    """A line that cannot start a chat turn."""
    return re.sub(r"\s+", " ", plain(text))[:most].translate(_BRACKETS)


def quoted(text: str, most: int = MAX_SENTENCE_CHARACTERS) -> str:
    """One line that cannot end its quotation either."""
    return json.dumps(one_line(text, most), ensure_ascii=False)
