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
        self._texts: list[tuple[Sequence[str], str]] = []
        self._last_with: dict[tuple[str, str, str], int] = {}
        """For three words in a row, the last text that had them."""

    def add(self, words: Sequence[str], voice: str) -> str | None:
        """The voice of an earlier text that they nearly repeat. A copy is noted under that voice too."""
        if len(words) < self._least_words:
            return None
        runs = dict.fromkeys(zip(words, words[1:], words[2:], strict=False), len(self._texts))
        shared = [self._last_with[run] for run in runs.keys() & self._last_with.keys()]
        # Each changed word spoils three runs, so a copy keeps at least a quarter of them.
        suspects = Counter(sorted(shared)).most_common(_SUSPECTS) if len(shared) >= len(runs) / 4 else []
        earlier = (self._texts[index] for index, _ in suspects)
        copied = next((its_voice for other, its_voice in earlier if _is_near(words, other)), None)
        self._last_with.update(runs)
        self._texts.append((words, copied or voice))
        return copied


def _is_near(words: Sequence[str], other: Sequence[str]) -> bool:
    longest = max(len(words), len(other))
    changes = longest // _WORDS_PER_CHANGE
    if abs(len(words) - len(other)) > changes or len(set(words).difference(other)) > changes:
        return False
    return longest - (Counter(words) & Counter(other)).total() <= changes
