"""Whether a text was copied from another, word for word or nearly."""

from collections import Counter
from collections.abc import Sequence

# Buyers come up with a shorter review independently: "Very comfortable and easy to clean".
COPIED_REVIEW_WORDS = 7
# A sentence is one of many that a buyer writes, so it takes more to rule out chance.
COPIED_SENTENCE_WORDS = 14
# For scripts without spaces.
_COPIED_REVIEW_CHARACTERS = 60
# A copy may differ in one word of so many.
_WORDS_PER_CHANGE = 5
_SUSPECTS = 3


def is_commonplace(review: str) -> bool:
    """Whether the review is so short that two buyers may well both write it."""
    return len(review) < _COPIED_REVIEW_CHARACTERS and len(review.split()) < COPIED_REVIEW_WORDS


class SeenTexts:
    """Finds near copies in time linear in the words, however many texts there are."""

    def __init__(self, least_words: int) -> None:
        self._least_words = least_words
        self._texts: list[Sequence[str]] = []
        self._last_with: dict[tuple[str, str, str], int] = {}
        """For three words in a row, the last text that had them."""

    def add(self, words: Sequence[str]) -> bool:
        """Whether they nearly repeat an earlier text. Copies are noted too, so a chain of them is found."""
        if len(words) < self._least_words:
            return False
        runs = dict.fromkeys(zip(words, words[1:], words[2:], strict=False), len(self._texts))
        shared = Counter(index for index in map(self._last_with.get, runs) if index is not None)
        is_copy = any(_is_near(words, self._texts[index]) for index, _ in shared.most_common(_SUSPECTS))
        self._last_with.update(runs)
        self._texts.append(words)
        return is_copy


def _is_near(words: Sequence[str], other: Sequence[str]) -> bool:
    longest = max(len(words), len(other))
    changes = longest // _WORDS_PER_CHANGE
    if abs(len(words) - len(other)) > changes or len(set(words).difference(other)) > changes:
        return False
    return longest - (Counter(words) & Counter(other)).total() <= changes
