"""How near a complaint is to a report of harm: a cheap guess at which old reviews deserve a careful read."""

from descgen.languages import LANGUAGES
from descgen.models.embed import Encoder, Vectors

_encoded_harms: dict[tuple[str, Encoder], Vectors] = {}


def alarm_of(vector: Vectors, language: str, encoder: Encoder) -> float:
    """The highest cosine to one of the language's reports of harm. `encoder` gave `vector`."""
    if (language, encoder) not in _encoded_harms:
        _encoded_harms[language, encoder] = encoder.encode(LANGUAGES[language].reading.harms)
    return round(max(0.0, float((_encoded_harms[language, encoder] @ vector).max())), 3)
