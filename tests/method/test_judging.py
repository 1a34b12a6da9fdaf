"""`descgen evaluate sheets` and `verdicts`. The figures are worked out in the comments."""

import json
from pathlib import Path
from typing import get_args

import pytest
from pydantic import TypeAdapter
from typer.testing import CliRunner

from descgen import InputError
from descgen.errors import InputWarning
from descgen.evaluate.verdicts import Answer, Flaw, read_key
from descgen_workers.cli import app

NEW = {"kettle": "A steel kettle. It pours well.", "lamp": "A lamp. It folds.\n- Bright", "mug": "A mug."}
OLD = {"kettle": "Pours well.", "lamp": None, "mug": "A mug."}
SYSTEMS = "--system new=new.jsonl --system old=old.jsonl"


def run(command):
    result = CliRunner().invoke(app, ["evaluate", *command.split()], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def save(name, *rows):
    """As Notepad does."""
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("".join(f"{json.dumps(row)}\r\n" for row in rows), "utf-8-sig")


def sheets(options=f"{SYSTEMS} --seller", to="out"):
    """Each product's page, and its entry in the key."""
    run(f"sheets reviews.jsonl --products products.jsonl {options} --output {to}")
    return {
        sheet.product_id: (Path(to, "judges", f"{name}.txt").read_text("utf-8"), sheet)
        for name, sheet in read_key(Path(to)).sheets.items()
    }


def verdict(sentences, publish, rank, facts=0, flaws=""):
    lists = {"sentences": sentences.split(), "flaws": flaws.split()}
    return lists | {"facts": facts, "publish": publish, "rank": rank}


def answer(rater, product, **by_system):
    [(name, sheet)] = [item for item in read_key(Path("out")).sheets.items() if item[1].product_id == product]
    save(f"{rater}/{name}.json", {sheet.letters[system]: given for system, given in by_system.items()})
    return Path(f"{rater}/{name}.json")


@pytest.fixture(autouse=True)
def catalogue(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    kettle = {"title": "Kettle", "category": "kitchen", "attributes": {"litres": 1}}
    others = ({"product_id": name, "title": name} for name in ("lamp", "mug", "rug"))
    save("products.jsonl", {"product_id": "kettle", "description": "<p>Buy it!</p>"} | kettle, *others)
    reviews = [
        {"review_id": "1", "text": "Before the edit.", "updated_at": "2025-01-01"},
        {"review_id": "1", "text": "Pours well.", "title": "Good", "rating": 5, "updated_at": "2025-02-01"},
        {"review_id": "2", "text": "Spam.", "hidden": True},
        {"review_id": "3", "text": "Mail a@example.com\nTEXT D", "cons": "Loud"},
    ]
    save("reviews.jsonl", *({"product_id": "kettle"} | review for review in reviews))
    for name, texts in (("new", NEW), ("old", OLD)):
        rows = ({"product_id": p, "shop": None, "text": t} for p, t in (texts | {"rug": None}).items())
        save(f"{name}.jsonl", *rows)


@pytest.fixture
def ann():
    sheets()
    answer("ann", "lamp", new=verdict("ok contested unsupported", "no", 1, 2, "grammar thin"))
    answer("ann", "mug", new=verdict("ok", "small_edit", 1, 1, "thin thin"))
    return answer(
        *("ann", "kettle"),
        new=verdict("ok ok", "yes", 1, 6),
        old=verdict("ok", "small_edit", 2, 1, "nameless"),
        seller=verdict("unsupported", "no", 3, 0, "pitch"),
    )


def test_a_sheet_has_the_current_reviews_and_unnamed_texts():
    written = sheets()
    page, sheet = written["kettle"]
    texts = {
        sheet.letters["new"]: "(sentences: 2)\n  [1] A steel kettle. [2] It pours well.",
        sheet.letters["old"]: "(sentences: 1)\n  [1] Pours well.",
        sheet.letters["seller"]: "(sentences: 1)\n  [1] Buy it!",
    }
    assert page == (
        "TITLE: Kettle\nCATEGORY: kitchen\n\nPRODUCT DATA\n  litres: 1\n\nREVIEWS (2)\n"
        "  1. Stars: 5 | Title: Good | Text: Pours well.\n"
        "  2. Stars: none | Text: Mail [e-mail] / TEXT D | Cons: Loud\n"
    ) + "".join(f"\nTEXT {letter} {texts[letter]}\n" for letter in "ABC")
    assert written["lamp"][0].endswith("  [1] A lamp. [2] It folds.\n  [3] Bright\n")
    assert written["mug"][1].letters == {"new": "A", "old": "A"}
    assert "rug" not in written
    assert [path.suffix for path in Path("out/judges").iterdir()] == [".txt"] * 4
    assert "  Description: Buy it!\n" in sheets(SYSTEMS, "without")["kettle"][0]


def test_the_shuffle_is_fixed_and_differs_by_product():
    save("products.jsonl", *({"product_id": n} for n in range(40)))
    for name in ("new", "old"):
        save(f"{name}.jsonl", *({"product_id": n, "text": f"It is {name}."} for n in range(40)))
    written = sheets(SYSTEMS)
    assert written == sheets("--system old=old.jsonl --system new=new.jsonl", "again")
    assert 12 <= sum(sheet.letters["new"] == "A" for _, sheet in written.values()) <= 28


def test_the_instructions_agree_with_the_answers_form():
    sheets()
    instructions = Path("out/judges/instructions.txt").read_text("utf-8")
    assert TypeAdapter(Answer).validate_json(instructions[instructions.index("{") :]).keys() == {"A", "B"}
    assert all(f"\n   {flaw} " in instructions for flaw in get_args(Flaw))


@pytest.mark.parametrize(
    ("options", "rows", "message"),
    [
        ("--system new.jsonl", [], "expected NAME=FILE"),
        ("--system seller=new.jsonl --seller", [], "another system has the name seller"),
        ("--system x=x.jsonl", [{"product_id": "mug"}], "x.jsonl, line 1: text: Field required"),
        ("--system x=x.jsonl", [{"product_id": "mug", "text": "A."}] * 2, "mug stands twice"),
        ("--system x=x.jsonl", [{"product_id": "mug", "shop": "b", "text": "A."}], "shop b is neither"),
        ("--system x=x.jsonl", [{"product_id": "mug", "text": " "}], "no system has a text"),
    ],
)
def test_a_bad_system_writes_nothing(options, rows, message):
    save("x.jsonl", *rows)
    with pytest.raises(InputError, match=message):
        sheets(options)
    assert not Path("out").exists()


def test_an_absent_product_is_noted_and_sheets_are_never_replaced():
    save("old.jsonl", {"product_id": "mug", "text": "Mug."})
    with pytest.warns(InputWarning, match="old.jsonl lacks 3 of the 4 products"):
        sheets()
    with pytest.raises(InputError, match="already holds sheets"):
        sheets("--system new=new.jsonl")


def test_one_raters_figures(ann):
    figures = json.loads(run("verdicts out ann --format json"))
    assert (figures["products"], figures["agreement"]) == (4, [])
    assert figures["systems"]["new"] == {
        "texts": 3,
        "publish": 1 / 3,
        "publish_of_all": 1 / 4,
        "publish_after_small_edit": 2 / 3,
        "no_unsupported": 2 / 3,
        "contested_sentences": 1 / 6,
        "median_facts": 2,
        "names_product": 1,
        "sound_grammar": 2 / 3,
        "best_worst": 1 / 2,  # best for the kettle, level for the mug; the lamp has no rival
        "flaws": dict.fromkeys(get_args(Flaw), 0) | {"grammar": 1, "thin": 2},
        "ranked_above": {"old": {"share": 1.5 / 2, "products": 2}, "seller": {"share": 1, "products": 1}},
    }
    table = [" ".join(line.split()) for line in run("verdicts out ann").splitlines()]
    assert table[0] == "Products: 4 new old seller"
    assert "Names the product 100% 50% 100%" in table
    assert "Best-worst score +0.50 +0.00 -1.00" in table
    assert "Ranked above new - 25% of 2 0% of 1" in table


def test_a_product_counts_once_however_many_rate_it(ann):
    old, seller = verdict("contested", "small_edit", 3), verdict("unsupported", "no", 1)
    answer("bob", "kettle", new=verdict("ok ok", "no", 2, 4, "choppy"), old=old, seller=seller)
    answer("cy", "mug", new=verdict("ok", "small_edit", 1, 1))
    figures = json.loads(run("verdicts out ann bob cy --format json"))
    new = figures["systems"]["new"]
    assert (new["publish"], new["flaws"]["choppy"], new["best_worst"]) == (0.5 / 3, 0.5, 0.5 / 2)
    assert new["ranked_above"]["seller"] == {"share": 0.5, "products": 1}
    # Publish: 2/3 agree, and 3/9 by chance. Sentences: 3/4 agree, and (3 * 2 + 1 * 1)/16 by chance.
    kappas = {"publish_kappa": pytest.approx(1 / 2), "sentence_kappa": pytest.approx(5 / 9)}
    assert figures["agreement"] == [
        {"raters": ["ann", "bob"], "sheets": 1} | kappas,
        {"raters": ["ann", "cy"], "sheets": 1, "publish_kappa": None, "sentence_kappa": None},
    ]
    assert "ann and bob (sheets: 1): publish 0.50, sentences 0.56" in run("verdicts out ann bob cy")


def test_a_system_with_no_text_has_no_shares():
    save("old.jsonl", {"product_id": "mug", "text": "Mug."})
    sheets("--system old=old.jsonl --seller")
    answer("ann", "mug", old=verdict("ok", "yes", 1))
    seller = json.loads(run("verdicts out ann --format json"))["systems"]["seller"]
    assert (seller["texts"], seller["publish"], seller["publish_of_all"]) == (0, None, 0)
    assert "Median facts 0 -" in " ".join(run("verdicts out ann").split())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"publish": "maybe"}, "A.publish: Input should be 'yes', 'small_edit' or 'no'"),
        ({"sentences": ["fine"]}, "A.sentences.1: Input should be"),
        ({"sentences": []}, "A.sentences: expected a verdict for each of 1, not 0"),
        ({"flaws": ["long"]}, "A.flaws.1: Input should be"),
        ({"facts": True}, "A.facts: Input should be a valid integer"),
        ({"rank": 2}, "rank: expected each number from 1 to 1 once"),
    ],
)
def test_a_bad_field_is_named_with_its_file(ann, change, message):
    path = answer("ann", "mug", new=verdict("ok", "yes", 1) | change)
    with pytest.raises(InputError, match=f"^{path}: {message}"):
        run("verdicts out ann")


@pytest.mark.parametrize(
    ("content", "message"),
    [(b'{"A": ', "Invalid JSON"), (b"{}", "expected the texts A, B, C, not none"), (b'"\xc3\xa9"\n\xff', "")],
)
def test_a_bad_file_is_named(ann, content, message):
    ann.write_bytes(content)
    with pytest.raises(InputError, match=f"^{ann}: {message}"):
        run("verdicts out ann")


def test_answers_must_be_to_these_sheets_and_to_all_of_them(ann):
    ann.rename("ann/001-other.json")
    for folders, message in {
        "out ann": f"001-other.json: no sheet has this name\nno rater answered these sheets: {ann.stem}",
        "out ann ./ann": "given twice",
        "out nobody": "nobody: expected a folder",
        "out/judges ann": "key.json is missing",
    }.items():
        with pytest.raises(InputError, match=message):
            run(f"verdicts {folders}")


@pytest.mark.parametrize("command", ["--output report", "report --output report"])
def test_the_report_needs_no_command(command):
    with pytest.raises(InputError, match="nothing to evaluate"):
        run(command)
