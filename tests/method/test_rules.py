"""The patterns of each language, on ordinary wordings. No model is loaded."""

import pytest

from descgen.check.exact import materials_in, regulated_affirmed_in, regulated_in, says_product_is
from descgen.check.listing import foreign_names
from descgen.languages import ENGLISH as EN
from descgen.languages import PORTUGUESE as PT


@pytest.mark.parametrize(
    ("language", "sentence", "names"),
    [
        (EN, "It is quieter than the JBL.", {"JBL"}),
        (EN, "It is lighter than an iPhone.", {"iPhone"}),
        (EN, "It fits like Nike shoes.", {"Nike"}),
        (PT, "O som é melhor que o da JBL.", {"JBL"}),
        (EN, "It charges faster than USB and comes with an Allen key.", set()),
        (EN, "It fits the iPhone as well as iPad and works with Alexa.", set()),
    ],
)
def test_a_rival_is_known_by_the_comparison(language, sentence, names):
    assert set(foreign_names(sentence, language, set())) == names


@pytest.mark.parametrize(
    ("language", "sentence", "terms"),
    [
        (EN, "It is harmless to pets and nickel-free.", {"nickel"}),
        (EN, "It is microwavable and goes in the dishwasher.", {"heat_safe", "dishwasher"}),
    ],
)
def test_terms_that_the_sellers_data_must_name(language, sentence, terms):
    assert regulated_in(sentence, language) == terms


@pytest.mark.parametrize(
    ("language", "key", "value", "terms"),
    [
        (EN, None, "Non-stick dishwasher safe", {"dishwasher"}),
        (EN, None, "Not suitable for vegans", set()),
        (EN, None, "The lid cannot go in the dishwasher", set()),
        (EN, None, "No longer gluten free", set()),
        (EN, None, "Non-certified organic", set()),
        (PT, None, "Nunca deve ser usado no forno", set()),
        (PT, None, "Sem selo do Inmetro", set()),
        (EN, "free from", "gluten, dairy", {"gluten", "dairy"}),
        (EN, "BPA", "free", {"bpa"}),
        (EN, "contains nuts", "no", {"nuts"}),
        (EN, "contains nuts", "yes", set()),
        (EN, "vegan", "no", set()),
        (EN, "gluten free", "no", set()),
        (EN, "gluten", "not free", set()),
        (PT, None, "Sem glúten e vegano", {"gluten", "vegan"}),
        (PT, "Contém glúten", "não", {"gluten"}),
    ],
)
def test_what_a_line_of_the_sellers_vouches_for(language, key, value, terms):
    assert regulated_affirmed_in(key, f"{key}: {value}" if key else value, language) == terms


def test_a_material_is_denied_only_by_its_own_no():
    assert materials_in("Non-slip rubber mat with no plastic or metal", EN) == {"rubber"}
    assert materials_in("Blusa sem manga de algodão", PT) == {"cotton"}


def test_what_a_product_works_on_is_not_what_it_is_made_of():
    sentences = ["The bit drills through wood.", "The bit cuts wood and tile.", "It is of hard, oiled wood."]
    assert [says_product_is(s, "wood", "Drill bit", EN) for s in sentences] == [False, False, True]
