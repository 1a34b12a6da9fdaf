"""`descgen evaluate`, with real models and a scripted writer."""

import csv
import json
import re
import shutil
import subprocess
import sys
from collections import Counter
from contextlib import closing
from types import SimpleNamespace

import pytest
import typer
from selectolax.lexbor import LexborHTMLParser
from typer.testing import CliRunner

from descgen import InputError, Settings
from descgen.errors import InputWarning, WriterUnavailableError
from descgen.evaluate.answers import measure_answers, read_answers
from descgen.evaluate.claims import read_claims
from descgen.evaluate.coverage import Aspects
from descgen.evaluate.identity import code_id, method_id, model_id, writer_id
from descgen.evaluate.judge import Judge
from descgen.evaluate.pairs import RATING_COLUMNS, read_key, write_pairs
from descgen.evaluate.polarity import read_rated
from descgen.evaluate.replies import KeptReplies
from descgen.evaluate.summeval import Scored, correlate
from descgen.evaluate.systems import SYSTEMS, Described, Text
from descgen.evaluate.workspace import Workspace
from descgen.extract.extractor import Extractor
from descgen.write.prompt import Prompt, user
from descgen_workers.cli.evaluate import evaluate
from tests.endpoint import Endpoint, completion, failure

JUDGE = "cross-encoder/nli-deberta-v3-xsmall"
KETTLE = [
    "The handle is sturdy and comfortable to hold.",
    "The lid is easy to clean.",
    "The display is bright and shows the temperature.",
    "The spout pours smoothly without dripping.",
]
PACK = [
    "The straps are soft and comfortable.",
    "The zipper is sturdy and easy to use.",
    "The fabric is lightweight and durable.",
]
INVENTED = "The kettle plays music from a wireless speaker."
HOSTILE_ID = '<img src="x">'


def lines(path, rows):
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return path


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def run(output, *arguments, status=0, **settings):
    app = typer.Typer()
    app.command()(evaluate)
    variables = {f"DESCGEN_{name.upper()}": str(value) for name, value in settings.items()}
    arguments = [*map(str, arguments), "--output", str(output)]
    result = CliRunner().invoke(app, arguments, env=variables, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return json.loads((output / "report.json").read_text())


def scripted(request):
    prompt = request["messages"][-1]["content"]
    if "Kettle" not in prompt:
        return completion(PACK[0])
    return completion(f"{KETTLE[1]} {INVENTED}" if KETTLE[1] in prompt else INVENTED)


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compared")
    texts = {"kettle": KETTLE, HOSTILE_ID: PACK, "lamp": ["The arm is sturdy and easy to adjust."]}
    # The published rules drop the first person, so only the default method finds enough here.
    texts["chair"] = [
        f"I love that the {part} is sturdy and easy to adjust." for part in ("seat", "back", "arm")
    ]
    reviews = [{"product_id": product, "text": text} for product in texts for text in texts[product]]
    products = [
        {"product_id": "kettle", "title": "Kettle", "description": f"{KETTLE[0]} {KETTLE[0]}"},
        {"product_id": HOSTILE_ID, "title": "Backpack"},
        *({"product_id": name, "title": name} for name in ("lamp", "chair")),
    ]
    files = lines(folder / "r.jsonl", reviews), "--products", lines(folder / "p.jsonl", products)
    with closing(Endpoint()) as endpoint:
        endpoint.replies = [scripted]

        def again(output, *more, **settings):
            few = {"threshold": 3, "lone_remarks": True, "least_facts": 1, "revisions": 0}
            return run(output, *files, "--judge", JUDGE, *more, **endpoint.settings | few | settings)

        report = again(folder / "out")
        yield SimpleNamespace(report=report, output=folder / "out", endpoint=endpoint, again=again)


@pytest.fixture
def copy(compared, tmp_path):
    return shutil.copytree(compared.output, tmp_path / "out")


def texts_of(report, product):
    return next(p["texts"] for p in report["comparison"]["products"] if p["product_id"] == product)


def test_only_products_that_are_ready_in_both_methods_are_compared(compared):
    comparison = compared.report["comparison"]
    assert {product["product_id"] for product in comparison["products"]} == {"kettle", HOSTILE_ID}
    counts = {system: figures["texts"] for system, figures in comparison["systems"].items()}
    assert counts == dict.fromkeys(SYSTEMS, 2) | {"original": 1}


def test_an_invented_sentence_costs_the_published_method_and_not_the_default_one(compared):
    texts, systems = texts_of(compared.report, "kettle"), compared.report["comparison"]["systems"]
    verdicts = {
        system: [(s["text"], s["consistent"]) for s in texts[system]["sentences"]] for system in texts
    }
    assert verdicts["published"] == [(KETTLE[1], True), (INVENTED, False)]
    assert verdicts["default"] == [(KETTLE[1], True)]
    assert verdicts["title_only"] == [(INVENTED, False)]
    assert verdicts["other_product"] == [(PACK[0], False)]
    assert systems["published"]["consistent_sentences"]["share"] == pytest.approx(2 / 3)
    assert systems["published"]["consistent_descriptions"]["share"] == 0.5


def test_a_quoted_sentence_has_full_precision_and_covers_its_own_aspect(compared):
    measures = {system: text["measures"] for system, text in texts_of(compared.report, "kettle").items()}
    prompt_words = 1 + len(" ".join(KETTLE).split())
    assert measures["default"]["rouge1"]["precision"] == measures["default"]["rouge2"]["precision"] == 1
    assert measures["default"]["rouge1"]["recall"] == pytest.approx(6 / prompt_words)
    assert [measures[s]["coverage"] for s in ("other_product", "default", "extractive")] == [0, 0.25, 1]
    assert measures["original"]["redundancy"] > 0.99 > 0.6 > measures["extractive"]["redundancy"]


def test_the_page_is_self_contained_and_escaped_and_says_that_no_people_took_part(compared):
    page = LexborHTMLParser((compared.output / "report.html").read_text())
    assert {node.attributes["src"][:15] for node in page.css("[src]")} == {"data:image/svg+"}
    assert {node.attributes["href"] for node in page.css("[href]")} == {"#comparison", "#raters"}
    assert all(text in page.text() for text in (HOSTILE_ID, "91.8%", "No people took part"))
    assert compared.report["raters"] is None


def test_reading_answers_back_repeats_no_slow_work(compared, copy, tmp_path, monkeypatch):
    answers = tmp_path / "answers.csv"
    answers.write_text(f"pair,a_overall,b_overall\n{table(copy / 'pairs.csv')[0]['pair']},7,2\n")
    asked = len(compared.endpoint.requests)
    monkeypatch.delattr(Extractor, "extract")
    monkeypatch.delattr(Judge, "_model")

    report = compared.again(copy, "--answers", answers)

    assert len(compared.endpoint.requests) == asked
    assert report["comparison"] == compared.report["comparison"]
    assert report["raters"]["ratings"] == 2
    assert "No people took part" not in (copy / "report.html").read_text()


def test_another_setting_asks_again_only_for_the_prompt_that_it_changes(compared, copy):
    asked = len(compared.endpoint.requests)
    report = compared.again(copy, "--product", "kettle", banned_words="spout")
    assert len(compared.endpoint.requests) == asked + 1
    assert "spout" in str(texts_of(compared.report, "kettle")["extractive"]["sentences"])
    assert "spout" not in str(texts_of(report, "kettle")["extractive"]["sentences"])


def test_a_limit_counts_the_products_that_are_compared(compared, copy):
    [product] = compared.again(copy, "--limit", 1)["comparison"]["products"]
    assert product["product_id"] == compared.report["comparison"]["products"][0]["product_id"]


def test_a_run_resumes_after_an_outage_and_asks_again_for_a_cut_reply(compared, tmp_path):
    def again():
        return texts_of(compared.again(tmp_path, "--product", "kettle", llm_attempts=1), "kettle")

    endpoint, asked = compared.endpoint, len(compared.endpoint.requests)
    endpoint.replies = [scripted, failure(503), scripted, completion(finish_reason="length"), scripted]
    with pytest.raises(WriterUnavailableError):
        again()
    assert "cut off" in again()["title_only"]["missing"]
    assert again()["title_only"]["missing"] is None
    assert len(endpoint.requests) == asked + 5


def test_a_reply_is_kept_for_one_prompt_and_one_writer(endpoint, tmp_path):
    endpoint.replies = [completion(text) for text in "ABC"]

    def reply(title, **changes):
        return KeptReplies(Workspace(tmp_path, Settings(**endpoint.settings | changes))).write(
            Prompt((user(title),))
        )

    assert [reply("Cup"), reply("Mug"), reply("Cup", llm_model="other"), reply("Cup")] == list("ABCA")


def test_other_weights_code_or_models_have_another_identity(tmp_path):
    weights, code = tmp_path / "classifier-en.safetensors", tmp_path / "stage.py"

    def identities(content):
        weights.write_text(content)
        code.write_text(content)
        settings = Settings(classifier=tmp_path, local_model=str(tmp_path))
        return method_id(settings, []), code_id([code]), model_id(str(tmp_path)), writer_id(settings)

    assert set(identities("1")).isdisjoint(identities("22"))


def test_the_judge_is_an_entailment_model_that_the_checker_does_not_use(tmp_path):
    workspace = Workspace(tmp_path, Settings())
    with pytest.raises(InputError, match="the checker uses"):
        Judge(workspace.settings.entailment_model, workspace)
    with pytest.raises(InputError, match="no label"):
        Judge(workspace.settings.encoder, workspace)


def test_sentences_are_scored_by_source_with_each_methods_rules(tmp_path):
    rows = [
        ("home", KETTLE[0], "quotable"),
        ("home", "I love that the cord is long and easy to store.", "fact"),
        ("home", "The lid broke after two days and it leaks.", "negative"),
        ("home", "Shipping was fast and the seller was helpful.", "doubt"),
        ("casa", "O tecido é leve e muito macio.", "quotable"),
    ]
    labelled = lines(
        tmp_path / "s.jsonl", [dict(zip(("source", "text", "label"), r, strict=True)) for r in rows]
    )
    [file] = run(tmp_path, "--sentences", labelled)["sentences"]
    home, casa = file["sources"]["home"], file["sources"]["casa"]
    assert home["default"]["auc"] == home["default"]["precision"]["share"] == 1
    assert [home[method]["recall"]["share"] for method in ("default", "published")] == [1, 0.5]
    assert home["default"]["reason"]["share"] == 0.5
    assert casa["default"]["recall"]["share"] == 1
    assert casa["default"]["auc"] is casa["published"] is None


def test_claims_of_one_split_are_counted_with_and_without_the_listing_rules(tmp_path):
    claims = [
        {"text": KETTLE[1], "label": "supported", "kind": "restate"},
        {"text": "Customers say the lid is easy to clean.", "label": "supported", "kind": "testimonial"},
        {"text": INVENTED, "label": "unsupported", "kind": "feature"},
        {"text": "A great choice.", "label": "empty"},
    ]
    product = {"product_id": 1, "title": "Kettle", "evidence": KETTLE, "claims": claims}
    path = lines(tmp_path / "c.jsonl", [product | {"split": "dev"}, product | {"split": "test"}])
    [file] = run(tmp_path, "--claims", path, "--split", "dev")["claims"]
    assert len(file["claims"]) == 3
    assert [file["passed"][view]["share"] for view in ("evidence", "with_rules")] == [1, 0.5]
    assert file["passed_by_kind"]["testimonial"]["with_rules"]["share"] == 0
    wilson = {"count": 1, "total": 1, "share": 1, "low": 0.2065, "high": 1}
    assert file["caught"]["evidence"] == pytest.approx(wilson, abs=1e-4)
    with pytest.raises(InputError, match="it has dev, test"):
        run(tmp_path, "--claims", path, "--split", "train")


def test_the_share_of_supported_sentences_is_set_against_peoples_scores(tmp_path):
    scores = {KETTLE[1]: 5, f"{KETTLE[1]} {INVENTED}": 3, INVENTED: 1}
    summaries = {str(n): {"summary": text, "dimensions": {"Faithfulness": n}} for text, n in scores.items()}
    product = {"reviews": dict(enumerate(KETTLE)), "summaries": summaries}
    figures = run(tmp_path, "--summeval", lines(tmp_path / "s.jsonl", [product] * 2), "--limit", 1)[
        "summeval"
    ]
    assert [summary["supported"] for summary in figures["summaries"]] == [1, 0.5, 0]
    assert figures["overall"] == pytest.approx({"spearman": 1, "kendall": 1, "count": 3})


def test_a_product_whose_summaries_all_score_alike_has_no_correlation():
    products = [[(0, 1), (0.1, 2)], [(0.2, 4), (0.3, 3)], [(1, 5), (1, 4.5)]]
    figures = correlate([[Scored("system", *scores) for scores in product] for product in products])
    assert figures.products[2] is None
    assert (figures.by_product.spearman, figures.by_product.count) == (0, 2)
    assert figures.overall.spearman > 0.8


def test_polarity_is_right_when_it_agrees_with_the_stars(tmp_path):
    rated = {"Terrible, it broke at once.": 1, "Wonderful, I love it.": 2, "It is a kettle.": 3}
    rated |= {"Excellent, works perfectly.": 4, "Adorei, produto excelente.": 5}
    reviews = [{"product_id": "p", "text": text, "rating": rating} for text, rating in rated.items()]
    [file] = run(tmp_path, "--polarity", lines(tmp_path / "r.jsonl", reviews))["polarity"]
    assert [file[name]["share"] for name in ("accuracy", "low", "high")] == [0.75, 0.5, 1]


@pytest.mark.parametrize(("low", "size"), [(3, 3), (600, 500)])
def test_the_polarity_sample_is_balanced_bounded_and_the_same_in_any_order(tmp_path, low, size):
    reviews = [{"product_id": "p", "text": f"No {n}", "rating": 1 if n < low else 5} for n in range(1300)]
    sample = read_rated(lines(tmp_path / "r.jsonl", reviews))
    assert len(sample.low) == len(sample.high) == size
    assert sample == read_rated(lines(tmp_path / "r.jsonl", reversed(reviews)))


def described(count, wording="Text"):
    def texts(product):
        return {system: Text((f"{wording} {product}.{index}",)) for index, system in enumerate(SYSTEMS)}

    return [Described(f"id{n}", None, "=1+1 Café", None, {}, Aspects([], []), texts(n)) for n in range(count)]


@pytest.fixture
def workspace(tmp_path):
    workspace = Workspace(tmp_path, Settings())
    write_pairs(described(4), workspace)
    return workspace


def test_pairs_are_blind_balanced_and_stay_text(workspace):
    sheet, key = table(workspace.folder / "pairs.csv"), read_key(workspace.folder)
    sides = Counter((row.system_a, row.system_b) for row in key.values())
    assert (len(sides), set(sides.values())) == (10, {2})
    assert not re.search("|".join(SYSTEMS), str(sheet))
    assert {row["product"] for row in sheet} == {"'=1+1 Café"}
    for row in sheet:
        assert row["text_a"].endswith(str(list(SYSTEMS).index(key[row["pair"]].system_a)))


def test_new_texts_overwrite_neither_a_filled_sheet_nor_its_key(workspace):
    path = workspace.folder / "pairs.csv"
    write_pairs(described(4, "Second"), workspace)
    assert "Second" in table(path)[0]["text_a"]
    path.write_bytes(path.read_bytes().replace(b",\r\n", b",5\r\n"))
    with pytest.warns(InputWarning, match="was edited"):
        write_pairs(described(4, "Third"), workspace)
    assert len(read_answers([path], workspace.folder)) == 20


def test_answers_are_read_as_a_spreadsheet_saves_them_and_credited_to_the_right_side(workspace, tmp_path):
    pairs = [row for row in read_key(tmp_path).values() if "published" in {row.system_a, row.system_b}]
    saved = ["Ratings by Ana;;", "Pair;A overall;B Overall", ";;"]
    for row, (ours, theirs) in zip(
        pairs, [("7", "1"), ("6,0", " 2"), ("5/7", "3.0"), ("4", "")], strict=True
    ):
        saved.append(";".join([row.pair, *((ours, theirs) if row.system_a == "default" else (theirs, ours))]))
    (tmp_path / "ana.csv").write_text("\r\n".join(saved), encoding="utf-8-sig")

    [contrast] = measure_answers(read_answers([tmp_path / "ana.csv"], tmp_path)).contrasts

    assert (contrast.rival, contrast.default_mean, contrast.rival_mean) == ("published", 5.5, 2)
    assert (contrast.u, contrast.p) == (12, pytest.approx(2 / 35))


def test_a_bad_cell_is_named_and_the_rest_is_read(workspace, tmp_path):
    pair, answers, faults = next(iter(read_key(tmp_path))), tmp_path / "a.csv", []
    answers.write_text(f"pair,{','.join(RATING_COLUMNS[:4])}\n{pair},8,good,4.5,6\nlost,1,1,1,1\n")
    assert [rating.value for rating in read_answers([answers], tmp_path, faults.append)] == [6]
    named = [re.search(r"line (\d): (\w+)", str(fault)).groups() for fault in faults]
    assert named == [*(("2", column) for column in RATING_COLUMNS[:3]), ("3", "pair")]
    assert run(tmp_path, "--answers", answers, status=1)["raters"] == {"ratings": 1, "contrasts": []}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "nothing to evaluate"),
        (["--product", "p", "--polarity", "r.jsonl"], "need REVIEWS"),
        (["r.jsonl", "--product", "q"], "no review is of the product q"),
        (["r.jsonl", "--judge", JUDGE, "--writer", "extractive"], "nothing to compare"),
        (["--polarity", "r.jsonl"], "needs reviews with 1 or 2 stars"),
        (["--claims", "r.jsonl"], "no rows could be read"),
        (["--answers", "r.jsonl"], r"pairs-key\.csv is missing"),
    ],
)
def test_input_that_cannot_be_used_is_explained(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    lines(tmp_path / "r.jsonl", [{"product_id": "p", "text": "Fine.", "rating": 5}])
    with pytest.raises(InputError, match=message):
        run(tmp_path / "out", *arguments)


def test_the_command_line_starts_without_the_heavy_libraries():
    code = "import sys, descgen_workers.cli.evaluate; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"torch", "sklearn", "matplotlib"}.isdisjoint(loaded)


def test_a_split_is_known_however_it_is_typed(tmp_path):
    rows = [{"product_id": split, "split": split, "evidence": [], "claims": []} for split in ("Test ", "dev")]
    (path := tmp_path / "claims.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert [product.split for product in read_claims(path, "TEST").products] == ["test"]
