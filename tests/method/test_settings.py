"""The method's settings, as the environment gives them."""

import pytest

from descgen import InputError, Settings


@pytest.mark.parametrize(
    ("variable", "samples"),
    [
        ("Hello, sunshine.", ("Hello, sunshine.",)),
        ("[New] Meet the kettle.", ("[New] Meet the kettle.",)),
        ('"Wow," they said.', ('"Wow," they said.',)),
        (' [ "Hello, sunshine.", "Olá,\nsol."]', ("Hello, sunshine.", "Olá,\nsol.")),
        ("[]", ()),
        (" ", ()),
    ],
)
def test_a_voice_is_a_json_list_or_one_plain_text(monkeypatch, variable, samples):
    monkeypatch.setenv("DESCGEN_VOICE", variable)
    assert Settings.from_environment().style.voice == samples


@pytest.mark.parametrize(
    ("variable", "fault"),
    [
        ('["One.", "Two."', "JSON list"),
        ("['One.', 'Two.']", "JSON list"),
        ('["a", "b", "c", "d"]', "at most 3"),
        ('["a", 2]', "valid string"),
        pytest.param("x" * 1001, "at most 1000", id="too long"),
    ],
)
def test_a_bad_voice_is_refused_by_its_variables_name(monkeypatch, variable, fault):
    monkeypatch.setenv("DESCGEN_VOICE", variable)
    with pytest.raises(InputError, match=f"DESCGEN_VOICE: .*{fault}"):
        Settings.from_environment()
