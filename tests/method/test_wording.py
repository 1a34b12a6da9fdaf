"""The words that a local model may use. No model is loaded."""

from dataclasses import replace

import pytest

from descgen.languages import ENGLISH, PORTUGUESE
from descgen.write.prompt import Material
from descgen.write.wording import Wording

FACTS = ("It dries hair quickly.", "It holds 1.7 litres.", "It is super light.")
MATERIAL = Material(FACTS, "dryer", "Acme Travel Dryer", ENGLISH.prompts.joining_words)
OPENING = "This dryer is light."


def can_be_written(sentence, written=OPENING, material=MATERIAL, language=ENGLISH):
    wording, text = Wording(material, language, written), f" {sentence}" if written else sentence
    return all(wording.allows(text[:end]) for end in range(2, len(text) + 1)) and wording.is_whole(text)


@pytest.mark.parametrize(
    ("sentence", "allowed"),
    [
        ("The dryer holds 1.7 litres and dries hair quickly.", True),
        ("They hold 1.7 litres.", True),
        ("It dries hair quickly, making it ideal.", False),
        ("It holds 1.7 litres, drying hair quickly.", False),
        ("It holds 2 litres.", False),
        ("It does not dry hair.", False),
        ("It is also light.", False),
        ("It dries hair super quickly.", False),
        ("It dries hair <b>quickly</b>.", False),
        ("It dries hai.", False),
        ("It holds 1.", False),
    ],
)
def test_a_sentence_joins_the_facts_and_adds_or_repeats_nothing(sentence, allowed):
    assert can_be_written(sentence) == allowed


def test_an_adjective_may_agree_with_its_noun_and_get_its_accent_back():
    material = Material(("E facil e espaçoso.",), "mochila", "", PORTUGUESE.prompts.joining_words)
    assert can_be_written("Esta mochila é fácil e espaçosa.", "", material, PORTUGUESE)


@pytest.mark.parametrize(
    ("sentence", "allowed"),
    [
        ("This light travel dryer dries hair.", True),
        ("It dries hair.", False),
        ("This salon dryer is light.", False),
    ],
)
def test_the_first_sentence_names_the_product(sentence, allowed):
    assert can_be_written(sentence, "") == allowed


def test_a_sentence_that_failed_is_not_written_again():
    assert can_be_written("It dries hair.")
    assert not can_be_written("It dries hair.", material=replace(MATERIAL, failed=("It dries hair.",)))
