import io
import json
import os
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path

import jupytext
import matplotlib
import pytest
from hypothesis import settings
from tiny_model import write_tiny_model

from reward import Case, aml_reward, load_cases, load_drafts
from sarkit.datasets.generator import generate_cases
from sarkit.training import machine

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "data" / "examples"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def examples():
    return EXAMPLES


@pytest.fixture(scope="session")
def cafe():
    """Structuring: $9,400, $9,750 and $9,600 on February 9, 10 and 12, as T002, T003 and T005."""
    return load_cases(EXAMPLES / "cases.jsonl")[0]


@pytest.fixture(scope="session")
def drafts():
    return {draft.id: draft.text for draft in load_drafts(EXAMPLES / "drafts.jsonl")}


@pytest.fixture(scope="session")
def good(drafts):
    return drafts["faithful"]


@pytest.fixture(scope="session")
def score(cafe):
    return lambda text, rubric="strict": aml_reward(cafe, cafe.assessment, text, rubric)


@pytest.fixture(scope="session")
def broker():
    """Layering, over two months, with a second currency and the bank's own references."""
    rows = [
        ("2026-03-27", "1320.50", "USD", "card", "8800-1234", "Metro Fuel", None, None),
        ("2026-03-30", "120000", "USD", "wire", "Aster Holdings SA", "8800-1234", "Panama", "consulting"),
        ("2026-03-31", "118400", "USD", "wire", "8800-1234", "Bramble Ventures FZE", "Dubai", "services"),
        ("2026-04-03", "5100", "USD", "ach", "Corner Grill", "8800-1234", None, "invoice 2207"),
        ("2026-04-09", "87500", "USD", "wire", "Aster Holdings SA", "8800-1234", "Panama", "consulting"),
        ("2026-04-10", "86250", "USD", "wire", "8800-1234", "Dogwood Capital Ltd", "Cyprus", "loan"),
        ("2026-04-22", "2450", "GBP", "wire", "8800-1234", "Thames Freight", "London", "shipping"),
    ]
    keys = ("date", "amount", "currency", "channel", "sender", "receiver", "location", "memo")
    return Case(
        id="broker",
        subject={
            "name": "Kestrel Imports Ltd",
            "account": "8800-1234",
            "profile": "Importer since January 2024. Expects about $24,000 a month. (synthetic)",
        },
        transactions=[
            {"id": f"T{n:03}", "ref": f"FT-55{n}0", **dict(zip(keys, row, strict=True))}
            for n, row in enumerate(rows, 1)
        ],
        assessment={"typology": "layering", "evidence": ["T002", "T003", "T005", "T006"]},
    )


@pytest.fixture(scope="session")
def generated():
    return generate_cases(500, seed=11, split="test")


@pytest.fixture
def cli(monkeypatch, capsys):
    """Run a command in this process. Returns its exit status, standard output and standard error."""
    from sarkit.cli import main

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["sar-reward", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def python():
    """Run a new interpreter, and return the JSON on its last line of output."""

    def run(*arguments, interpreter=sys.executable, **options):
        done = subprocess.run([interpreter, *map(str, arguments)], capture_output=True, text=True, **options)
        assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-4000:]
        return json.loads(done.stdout.splitlines()[-1])

    return run


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """A two-layer model with random weights, for tests of plumbing."""
    machine.use_the_cpu()
    import unsloth  # noqa: F401

    return write_tiny_model(tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="session")
def run_cells(root):
    """Run a notebook in this process, which spares importing the stack again. Returns what it printed."""

    def run(notebook, folder, parameters):
        path = root / "notebooks" / f"{notebook}.ipynb" if isinstance(notebook, str) else notebook
        names, printed = {}, io.StringIO()
        matplotlib.use("agg")
        with chdir(folder), redirect_stdout(printed), redirect_stderr(printed):
            for cell in jupytext.read(path).cells:
                if cell.cell_type == "code":
                    exec(cell.source, names)
                if cell.metadata.get("tags"):
                    names.update(parameters)
        return printed.getvalue()

    return run


@pytest.fixture(scope="session")
def papermill(root):
    """Run a notebook in `folder`, and return what it printed."""

    def run(notebook, folder, parameters, *, env=None, interpreter=sys.executable, fails=False):
        path = root / "notebooks" / f"{notebook}.ipynb" if isinstance(notebook, str) else notebook
        command = [interpreter, "-m", "papermill", path, folder / "executed.ipynb", "--log-output", "--no-progress-bar"]
        command += [word for pair in parameters.items() for word in ("-p", *pair)]
        done = subprocess.run(
            list(map(str, command)), cwd=folder, env=os.environ | (env or {}), capture_output=True, text=True
        )
        assert bool(done.returncode) == fails, done.stderr[-4000:]
        return done.stderr

    return run
