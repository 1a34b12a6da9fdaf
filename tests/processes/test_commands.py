import csv
import io
import re
import signal
import subprocess
import sys

import httpx2
import pytest

from tests.conftest import EXAMPLE_PRODUCTS, EXAMPLE_REVIEWS
from tests.endpoint import completion
from tests.processes.command import DESCGEN
from tests.servers import eventually

EXAMPLES = (EXAMPLE_REVIEWS, "--products", EXAMPLE_PRODUCTS)


def test_describe_prints_a_line_for_each_chosen_product(shell):
    kettle, lamp = shell.rows("describe", *EXAMPLES, "--product", "kettle", "--product", "lamp")
    assert (kettle["status"], kettle["language"]) == ("suggested", "en")
    assert {claim["verdict"] for claim in kettle["claims"]} == {"supported"}
    assert kettle["claims"][0].keys() >= {"text", "verdict", "evidence", "against"}
    assert kettle["claims"][-1]["evidence"][0].keys() == {"review_id", "text"}
    assert (lamp["status"], lamp["text"], lamp["claims"]) == ("waiting", None, [])


def test_points_prints_what_buyers_say_as_json_and_csv(shell):
    (shell.folder / "r.csv").write_text(
        "product_id,text\np,The lid is easy to clean.\np,Very easy to clean.\nq,It is quiet.\n"
    )
    said, lone = shell.rows("points", "r.csv")
    assert lone == {"product_id": "q", "shop": None, "language": "en", "points": [], "reviews": 1}
    [point] = said["points"]
    assert (point["kind"], point["agree"], point["disagree"], point["estimated"]) == ("strength", 2, 0, False)
    [row] = csv.DictReader(
        io.StringIO(shell.run("points", "r.csv", "--product", "p", "--format", "csv").stdout)
    )
    assert (row["text"], row["aspect"], "Very easy to clean." in row["evidence"]) == (
        point["text"],
        point["aspect"],
        True,
    )


def test_check_gives_each_sentence_a_verdict_and_reports_other_languages(shell):
    (shell.folder / "r.csv").write_text(
        "product_id,text\np,The lid locks tightly.\np,Der Deckel ist sehr stabil.\n"
    )
    (shell.folder / "p.csv").write_text(
        "product_id,title,description\np,Jar,The lid locks. It glows. Buy now!\n"
    )
    done = shell.run("check", "r.csv", "--products", "p.csv", "--format", "csv")
    rows = list(csv.DictReader(io.StringIO(done.stdout)))
    assert [row["verdict"] for row in rows] == ["supported", "unsupported", "forbidden"]
    assert "The lid locks tightly." in rows[0]["evidence"]
    assert "language: 1 de." in done.stderr


def test_train_writes_a_classifier_and_says_how_it_compares(shell, facts):
    rows = [
        *(f'"{fact}",1' for fact in facts[:30]),
        *(f"I bought it on day {n} of my trip.,0" for n in range(30)),
    ]
    (shell.folder / "labels.csv").write_text("\n".join(["text,label", *rows]))
    assert "shipped  AUC" in shell.run("train", "labels.csv", "--output", "own", "--epochs", "1").stdout
    assert [path.name for path in (shell.folder / "own").iterdir()] == ["classifier-en.safetensors"]


def test_sentences_as_csv_stay_text_in_a_spreadsheet_and_a_bad_row_is_named(shell):
    (shell.folder / "r.csv").write_text(
        "product_id,text\n@p,=1+1 is on the lid\np,Too,many cells\n,No product\n"
    )
    done = shell.run("sentences", "r.csv", "--format", "csv", status=1)
    [row] = csv.DictReader(io.StringIO(done.stdout))
    assert (row["product_id"], row["text"]) == ("'@p", "'=1+1 is on the lid")
    assert "r.csv, line 3: 3 cells" in done.stderr
    assert "1 of no product" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "settings", "status", "message"),
    [
        (["describe", "missing.csv"], {}, 2, "missing.csv: No such file"),
        (["describe", EXAMPLE_REVIEWS, "--product", "toaster"], {}, 2, "no product has the id toaster"),
        (["status"], {"threshold": "many"}, 2, "DESCGEN_THRESHOLD"),
        (["status"], {"database_url": "mysql://shop:hunter2@db/shop"}, 2, "must be postgresql://"),
        (["status"], {}, 1, "run `descgen setup`"),
        (["web"], {"jwt_secret": "hunter2"}, 2, "DESCGEN_JWT_SECRET"),
        (["worker", "pool"], {}, 2, "DESCGEN_KAFKA_BOOTSTRAP_SERVERS"),
    ],
)
def test_a_mistake_gets_one_line_that_names_it(shell, arguments, settings, status, message):
    done = shell.run(*arguments, status=status, **settings)
    [line] = done.stderr.splitlines()
    assert message in line
    assert "hunter2" not in line
    assert list(shell.folder.iterdir()) == []


def test_the_command_line_and_the_dashboard_start_without_the_models_libraries():
    code = "import sys, descgen_workers.cli, descgen_workers.web.app\n"
    code += "print({'torch', 'sklearn', 'openai'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_an_operator_runs_the_embedded_mode(shell):
    def on_disk(text):
        return any(text in path.read_bytes() for path in shell.folder.glob("descgen.db*"))

    assert shell.run("import", *EXAMPLES).stdout == "Sent 3 products and 51 reviews.\n"
    server = shell.start("serve")
    [first] = eventually(lambda: shell.rows("suggestions"))
    assert "of 20 sentences" in shell.run("status", "lamp").stdout

    printed = re.compile(r"Sign in as fernhill: (\S+)")
    [link] = eventually(lambda: printed.findall(server.printed.read_text()))
    assert first["suggestion_id"] in httpx2.get(link, follow_redirects=True).text
    link = shell.run("link", "fernhill", "--port", server.address().rpartition(":")[2]).stdout.strip()
    assert first["suggestion_id"] in httpx2.get(link, follow_redirects=True).text
    assert link.partition("=")[2] not in str(server.log())

    shell.run("reject", first["suggestion_id"], "--again")
    [second] = eventually(lambda: shell.rows("suggestions"))
    assert "already rejected" in shell.run("approve", first["suggestion_id"], status=1).stderr
    assert (
        '"actor": "operator"' in shell.run("approve", second["suggestion_id"], "--text", "It pours.").stdout
    )
    assert shell.rows("status", "kettle")[0]["description"].endswith("in water.\n\nIt pours.")

    assert on_disk(b"hot water bottle")
    assert "another shop" in shell.run("erase", "r23", "--shop", "north", status=2).stderr
    assert shell.run("erase", "r23").stdout == "Erased r23.\n"
    assert shell.run("dead-letters", "replay").stdout == "Replayed 0 of 0.\n"
    assert server.ready()
    eventually(lambda: not on_disk(b"hot water bottle"))
    assert server.terminate() == 0


def test_sigterm_hands_back_a_draft_that_hangs_and_finishes_one_that_does_not(shell, endpoint):
    def answer_after_sigterm(_):
        second.process.terminate()
        eventually(lambda: "stopping" in second.get("/readyz")[1])
        return completion(text)

    text = "The handle stays cool."
    shell.settings |= endpoint.settings | {"lease_seconds": 3600, "least_facts": 1}
    endpoint.replies = [endpoint.hang, answer_after_sigterm]
    shell.run("import", *EXAMPLES)
    first = shell.start("serve", shutdown_seconds=1)
    eventually(lambda: endpoint.requests)
    assert first.terminate() == 0
    assert shell.counts()["jobs_due"] == 1

    second = shell.start("serve")
    assert second.process.wait(timeout=120) == 0
    assert [suggestion["text"] for suggestion in shell.rows("suggestions")] == [text]


def test_a_role_that_cannot_start_says_why_and_exits(shell):
    server = shell.start("serve", writer="openai")
    assert server.process.wait(timeout=120) == 1
    assert any("DESCGEN_LLM_MODEL" in line.get("error", "") for line in server.log())


def test_a_public_dashboard_keeps_its_metrics_on_another_port_and_prints_no_link(shell):
    server = shell.start("web", public_url="https://shop.example/descgen")
    eventually(server.ready)
    assert (server.get("/metrics")[0], server.get("/metrics", "port")[0]) == (200, 404)
    assert (server.get("/", "port")[0], server.printed.read_text()) == (401, "")
    assert server.terminate() == 0


def test_the_demo_goes_on_in_the_dashboard_until_ctrl_c(tmp_path):
    def as_in_a_terminal():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    command = [DESCGEN, "demo", "--writer", "extractive", "--dashboard"]
    with subprocess.Popen(
        command, cwd=tmp_path, stdout=subprocess.PIPE, text=True, preexec_fn=as_in_a_terminal
    ) as demo:
        try:
            link = next(line.strip() for line in demo.stdout if "/sign-in" in line)
            eventually(lambda: "You asked for it" in httpx2.get(link, follow_redirects=True, timeout=60).text)
        finally:
            demo.send_signal(signal.SIGINT)
    assert demo.returncode == 0
