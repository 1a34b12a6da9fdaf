"""A banned word holds in every inflection, and for no other word. No model is loaded."""

import subprocess
import sys
import unicodedata
from itertools import permutations

import pytest

from descgen.check.listing import has_banned_word
from descgen.languages.language import unaccented

EN, PT = "They say that {} is the word for it.", "Eles dizem que {} é a palavra para isso."
FAMILIES = [
    (EN, "cherry cherries"),
    (EN, "child children"),
    (EN, "knife knives"),
    (EN, "leaf leaves"),
    (EN, "shelf shelves"),
    (EN, "dry dries dried drying"),
    (EN, "cheap cheaper cheapest"),
    (EN, "mix mixes mixed mixing"),
    (EN, "write writes wrote written writing"),
    (EN, "amaze amazed amazing"),
    (EN, "sale sales"),
    (EN, "café cafés"),
    (EN, "Zorblax Zorblaxes"),
    (PT, "botão botões"),
    (PT, "papel papéis"),
    (PT, "móvel móveis"),
    (PT, "cor cores"),
    (PT, "melhor melhores"),
    (PT, "promoção promoções"),
    (PT, "macio macia macios macias"),
    (PT, "barato barata baratos baratas"),
    (PT, "ótimo ótima ótimos ótimas"),
    (PT, "primeiro primeira primeiros primeiras"),
    (PT, "inovador inovadora inovadores inovadoras"),
    (PT, "vegano vegana veganos veganas"),
    (PT, "úmido úmida úmidos úmidas"),
    (PT, "bom boa bons boas"),
    (PT, "secar seca secam secou secando"),
    (PT, "smartwatch smartwatches"),
]


@pytest.mark.parametrize(("sentence", "family"), FAMILIES)
def test_each_form_bans_every_other_with_or_without_accents(sentence, family):
    forms = {
        *family.split(),
        *unaccented(family).upper().split(),
        *unicodedata.normalize("NFD", family).split(),
    }
    pairs = permutations(forms, 2)
    assert [(ban, used) for ban, used in pairs if not has_banned_word(sentence.format(used), [ban])] == []


@pytest.mark.parametrize(
    ("sentence", "words"),
    [
        (EN, "cat category"),
        (EN, "art article"),
        (EN, "car care"),
        (EN, "car cares"),
        (EN, "car caring"),
        (EN, "safe saves"),
        (EN, "good best"),
        (EN, "new news"),
        (EN, "ear earring"),
        (EN, "organ organized"),
        (EN, "date data"),
        (PT, "bolso bolsa"),
        (PT, "prato pratas"),
        (PT, "mão mãe"),
        (PT, "cor coração"),
    ],
)
def test_a_word_does_not_ban_one_that_only_looks_like_it(sentence, words):
    for ban, used in permutations(words.split()):
        assert not has_banned_word(sentence.format(used), [ban])


@pytest.mark.parametrize(
    ("phrase", "sentence", "holds"),
    [
        ("dried cherry", "Drying cherries takes an hour.", True),
        ("children's knives", "It is a child’s knife.", True),
        ("quick dry", "The fabric is quick-drying.", True),
        ("botão macio", "Os botoes macios são fáceis de apertar.", True),
        ("1,000 W", "It has a 1,000 W motor.", True),
        ("dried cherry", "The cherries are dried.", False),
        ("dried cherry", "It holds dried sour cherries.", False),
        ("dried cherry", "It is soon dried", False),
        ("!!", "It dries fast!!", False),
        ("dry", "", False),
    ],
)
def test_a_phrase_holds_with_each_word_inflected_and_in_its_order(phrase, sentence, holds):
    assert has_banned_word(sentence, {phrase, "unused"}) is holds


def test_the_dictionaries_are_not_loaded_until_a_word_is_banned():
    code = """
import sys
from descgen.check.listing import has_banned_word
for banned in ((), ("dry",)):
    print(has_banned_word("It dries fast.", banned), "simplemma" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False False\nTrue True\n"
