"""An installed copy works outside the checkout."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.servers import ROOT

UV = Path(sys.executable).with_name("uv")


def wheel(folder):
    subprocess.run([UV, "build", "--quiet", "--out-dir", folder / "dist", ROOT], check=True)
    [built] = folder.glob("dist/*.whl")
    return built


def last_commit(_folder):
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize(("source", "writer"), [(wheel, "local"), (last_commit, "extractive")])
def test_the_demo_runs_from_a_new_environment(tmp_path, source, writer):
    environment, work = tmp_path / "environment", tmp_path / "work"
    work.mkdir()
    subprocess.run([UV, "venv", "--quiet", "--python", sys.executable, environment], check=True)
    locked = ["--constraints", ROOT / "requirements.lock"]
    subprocess.run(
        [UV, "pip", "install", "--quiet", "--python", environment, *locked, source(tmp_path)], check=True
    )

    variables = {
        "DESCGEN_WRITER": writer,
        "DESCGEN_DATABASE_URL": "sqlite:///real.db",
    }
    demo = subprocess.run(
        [environment / "bin/descgen", "demo"],
        cwd=work,
        env=os.environ | variables,
        capture_output=True,
        text=True,
    )

    assert demo.returncode == 0, demo.stderr
    assert "descgen.description.updated.v1" in demo.stdout
    assert "Do not immerse the base in water.\\n\\n" in demo.stdout
    assert ("trained_algorithmic_media" in demo.stdout) == (writer == "local")
    assert list(work.iterdir()) == []
