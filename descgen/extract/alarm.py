"""How near a complaint is to a report of harm: a cheap guess at which old reviews deserve a careful read."""

from functools import cache

from descgen.languages import LANGUAGES
from descgen.models.embed import Encoder, Vectors


def alarm_of(vector: Vectors, language: str, encoder: Encoder) -> float:
    """The highest cosine to one of the language's reports of harm. `encoder` gave `vector`."""
    return round(max(0.0, float((_harms(language, encoder) @ vector).max())), 3)


@cache
def _harms(language: str, encoder: Encoder) -> Vectors:
    return encoder.encode(LANGUAGES[language].reading.harms)
