"""Outside the checkout: a copy of the GRPO notebook installs the project in its first cell, as in Colab."""

import shutil
import site
import subprocess
import sys
import venv
from contextlib import nullcontext
from types import SimpleNamespace

import nbformat
import pytest

from sarkit.training.runs import Run

pytestmark = pytest.mark.stack
SCORE = """
import json, reward
from sarkit.datasets import shipped_data
from sarkit.evaluation.drafts import evaluate
from sarkit.evaluation.report import write_report
examples = shipped_data() / "examples"
result = evaluate(reward.load_cases(examples / "cases.jsonl"), reward.load_drafts(examples / "drafts.jsonl"))
write_report(result, "report.html")
print(json.dumps([reward.__file__, [scored.result.total for scored in result.scored]]))
"""


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_from(source, root, papermill, python, tiny_run, tmp_path):
    project, work = tmp_path / "project", tmp_path / "work"
    for name in ("reward", "sarkit", "data"):
        shutil.copytree(root / name, project / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "requirements.txt", "README.md"):
        shutil.copy(root / name, project)
    if source == "wheel":
        subprocess.run([sys.executable, "-m", "build", "--wheel", project], check=True, capture_output=True)
        url = str(next((project / "dist").glob("*.whl")))
    else:
        for step in ("init", "add .", "-c user.name=test -c user.email=test@example.invalid commit -m test"):
            subprocess.run(["git", *step.split()], cwd=project, check=True, capture_output=True)
        url = f"git+{project.as_uri()}"

    # A new environment that borrows this one's libraries, to spare 6 GB, but not its link to the checkout.
    venv.create(tmp_path / "env")
    interpreter = tmp_path / "env" / "bin" / "python"
    (next((tmp_path / "env").glob("lib/*/site-packages")) / "borrowed.pth").write_text(
        "\n".join(site.getsitepackages())
    )
    notebook = nbformat.read(root / "notebooks" / "03_grpo.ipynb", 4)
    first = next(cell for cell in notebook.cells if cell.cell_type == "code")
    first.source = first.source.replace('PROJECT = ""', f"PROJECT = {url!r}")
    work.mkdir()
    nbformat.write(notebook, work / "copy.ipynb")

    assert "Successfully installed sar-reward" in papermill(
        work / "copy.ipynb", work, tiny_run, interpreter=interpreter
    )
    assert Run(work / "runs" / "latest").record["finished"]
    location, totals = python("-c", SCORE, interpreter=interpreter, cwd=work)
    assert location.startswith(str(tmp_path / "env")) and totals == [1, 0.85, 0.15]
    command = [tmp_path / "env" / "bin" / "sar-reward", "score", "cases.jsonl", "drafts.jsonl"]
    assert "0.850" in subprocess.run(command, cwd=root / "data" / "examples", capture_output=True, text=True).stdout
    for step, status in (
        (["import", root / "data/examples/ledger.csv", "--out", "cases.jsonl"], 0),
        (["verify", "cases.jsonl", root / "data/examples/draft.md", "--report", "tie-out.html"], 1),
    ):
        assert subprocess.run([command[0], *step], cwd=work, capture_output=True).returncode == status
    assert "$28,750" in (work / "tie-out.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(("package", "restart"), [("nbformat", True), ("never-imported", False)])
def test_the_install_cell_says_when_to_restart(root, monkeypatch, package, restart):
    versions = iter("12")
    monkeypatch.setattr(
        "importlib.metadata.distributions", lambda: [SimpleNamespace(name=package, version=next(versions))]
    )
    monkeypatch.setattr("importlib.metadata.packages_distributions", lambda: {package: [package]})
    monkeypatch.setattr("subprocess.Popen", lambda *_, **__: nullcontext(SimpleNamespace(stdout=[], returncode=0)))
    cell = next(c for c in nbformat.read(root / "notebooks" / "03_grpo.ipynb", 4).cells if c.cell_type == "code")
    with pytest.raises(RuntimeError, match=f"Restart .* {package}") if restart else nullcontext():
        exec(cell.source.replace('PROJECT = ""', 'PROJECT = "project.whl"'), {})
