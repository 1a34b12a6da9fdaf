"""The words that a local model may use in a sentence: those of its facts, and some that join them.

A small model loves to add a benefit of its own ("making it ideal for busy mornings"), whatever it is told.
"""

import re
from collections import Counter
from functools import cache

from Stemmer import Stemmer

from descgen.languages import Language
from descgen.languages.language import unaccented
from descgen.write.prompt import Material

_WORD = re.compile(r"\w+(?:'\w*)?")
_MARKS = " ,.-"
_MISPLACED_MARK = re.compile(r"  |[,.][,.]| [,.]")
_MOST_DESCRIBING_WORDS = 5


class Wording:
    def __init__(self, material: Material, language: Language, written: str = "") -> None:
        """`written` is the text so far. Each word of the facts can be used only as often as they have it."""
        self._material, self._participle, self._is_first = material, language.grammar.participle, not written
        self._stem = cache(Stemmer(language.name, 0).stemWord)
        self._joining = set(_words_in(" ".join(material.joining_words)))
        self._demonstratives = _words_in(" ".join(language.prompts.demonstratives))
        self._noun, self._title = _words_in(material.noun), _words_in(material.title)
        said = " ".join([*material.statements, material.noun])
        self._own = [word for word in _words_in(said) if word not in language.prompts.gushing]
        self._stock = self._counted(self._own) - self._counted(_words_in(written)) | self._counted(self._noun)
        self._marks = set(_MARKS + _WORD.sub("", said))

    def allows(self, text: str) -> bool:
        """Whether the sentence may begin so. Its last word may be unfinished."""
        sentence, words = text.removeprefix(" "), _words_in(text)
        if (
            text.startswith(" ") == self._is_first
            or not sentence[:1].isupper()
            or sentence in self._material.failed
        ):
            return False
        if not self._marks.issuperset(_WORD.sub("", sentence)) or _MISPLACED_MARK.search(sentence):
            return False
        unfinished = words.pop() if _WORD.fullmatch(sentence[-1]) or sentence[-1] == "'" else None
        if self._is_first:
            if (named := self._end_of_name(words)) is None:
                return not self._ends(sentence) and self._may_name(words, unfinished)
            words = words[named:]
        used = self._counted(words)
        return (
            used <= self._stock
            and all(map(self._is_known, words))
            and (unfinished is None or self._may_become_known(unfinished, self._stock - used))
            and (bool(used) or not self._ends(sentence))
        )

    def is_whole(self, text: str) -> bool:
        return self._ends(text) and self.allows(text)

    def _ends(self, text: str) -> bool:
        """Whether it ends with a full stop, other than the one in "1.7" or "cu. ft. of"."""
        last = text.split()[-1] if text.endswith(".") else ""
        inner = re.compile(rf"(?<!\S){re.escape(last)}(?!$)", re.IGNORECASE)
        return bool(last) and not any(
            map(inner.search, [*self._material.statements, f"{self._material.title} "])
        )

    def _end_of_name(self, words: list[str]) -> int | None:
        """How many of the words are "This", describing ones and the noun. Its last word may be a plural."""
        first, last = (self._stem(self._noun[n]) for n in (0, -1))
        stems = [*map(self._stem, words)]
        return next((n + 1 for n, stem in enumerate(stems) if stem == last and first in stems[: n + 1]), None)

    def _may_name(self, words: list[str], unfinished: str | None) -> bool:
        """Before the noun may stand the title's words, and adjectives from the statements."""
        describing = {*self._title, *self._own, *(f"{word}s" for word in self._noun)} - self._joining | {
            *self._noun
        }
        following = describing - {*words} if len(words) <= _MOST_DESCRIBING_WORDS else {*self._noun}
        is_sound = all(word in (describing if n else self._demonstratives) for n, word in enumerate(words))
        return is_sound and any(
            w.startswith(unfinished or "") for w in (following if words else self._demonstratives)
        )

    def _counted(self, words: list[str]) -> Counter[str]:
        return Counter(self._stem(word) for word in words if word not in self._joining)

    def _is_known(self, word: str) -> bool:
        """A verb may change its number. As a participle it would turn one fact into another's cause."""
        is_inflected = self._stem(word) in self._stock and not self._participle.search(word)
        return word in self._own or word in self._joining or is_inflected

    def _may_become_known(self, start: str, left: Counter[str]) -> bool:
        own = (word for word in self._own if left[self._stem(word)])
        is_a_start = any(word.startswith(start) for word in (*own, *self._joining))
        return is_a_start or (self._is_known(start) and left[self._stem(start)] > 0)


def _words_in(text: str) -> list[str]:
    """Without accents, so that the model may put back those that a buyer left out."""
    return _WORD.findall(unaccented(text).casefold())
