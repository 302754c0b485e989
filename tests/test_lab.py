"""No edit is lost between a notebook and its .py. The Makefile's own targets run on a copy of the project."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx
import nbformat
import pytest

pytestmark = pytest.mark.slow
MAKE = ["make", "--old-file=.venv/light", "--old-file=.venv/stack", f"BIN={Path(sys.executable).parent}"]  # no install
NOTEBOOK, SCRIPT = "notebooks/01_setup.ipynb", "notebooks/01_setup.py"


def copy_of(root, folder):
    pairs = [path.relative_to(root) for path in (root / "notebooks").glob("0*.*")]
    for name in ("Makefile", "pyproject.toml", "scripts/lab/overrides.json", "docs/training.md", *pairs):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(root / name, folder / name)
    return folder


@pytest.fixture(scope="module")
def lab(root, tmp_path_factory):
    project, home = copy_of(root, tmp_path_factory.mktemp("project")), tmp_path_factory.mktemp("home")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [*MAKE, "lab", f"ARGS=--no-browser --ip=127.0.0.1 --port={port} --ServerApp.port_retries=0"]
    env = os.environ | {"JUPYTER_TOKEN": "test", "JUPYTER_CONFIG_DIR": str(home), "JUPYTER_DATA_DIR": str(home)}
    url, headers = f"http://127.0.0.1:{port}", {"Authorization": "token test"}
    with (
        subprocess.Popen(command, cwd=project, env=env, start_new_session=True) as server,
        httpx.Client(base_url=url, headers=headers, timeout=120, trust_env=False) as client,
    ):
        try:
            for _ in range(1200):
                assert server.poll() is None
                with suppress(httpx.ConnectError):
                    client.get("/api/status").raise_for_status()
                    break
                time.sleep(0.25)
            yield project, client
        finally:
            os.killpg(server.pid, signal.SIGTERM)


def opened(client):
    return client.get(f"/api/contents/{NOTEBOOK}").raise_for_status().json()["content"]


def test_each_notebook_opens_when_it_is_newer_than_its_script(lab):
    """As after a checkout. The server then refuses a pair that differs in anything, even in a stored filter."""
    project, client = lab
    for notebook in (project / "notebooks").glob("*.ipynb"):
        os.utime(notebook.with_suffix(".py"), (0, time.time() - 60))
        answer = client.get(f"/api/contents/notebooks/{notebook.name}")
        assert answer.is_success, answer.text


def test_saving_in_jupyterlab_changes_the_script_by_that_edit_alone(lab):
    project, client = lab
    before, notebook = (project / SCRIPT).read_text(encoding="utf-8"), opened(client)
    notebook["cells"].append(nbformat.v4.new_code_cell("saved = 1"))
    client.put(f"/api/contents/{NOTEBOOK}", json={"type": "notebook", "content": notebook}).raise_for_status()
    assert (project / SCRIPT).read_text(encoding="utf-8") == before + "\n# %%\nsaved = 1\n"
    subprocess.run([*MAKE, "notebooks"], cwd=project, check=True)
    assert nbformat.read(project / NOTEBOOK, 4).cells[-1].source == "saved = 1"


def test_an_edit_to_the_script_shows_in_jupyterlab_beside_the_stored_outputs(lab):
    project, client = lab
    with (project / SCRIPT).open("a", encoding="utf-8") as script:
        script.write("\n# %%\ntyped = 2\n")
    cells = opened(client)["cells"]
    assert cells[-1]["source"] == "typed = 2" and any(cell.get("outputs") for cell in cells)


def test_the_docs_are_served_and_open_as_pages(lab):
    _, client = lab
    assert client.get("/api/contents/docs/training.md?type=file").json()["content"].startswith("# Training")
    settings = client.get("/lab/api/settings/@jupyterlab/docmanager-extension:plugin").json()
    assert settings["schema"]["properties"]["defaultViewers"]["default"] == {"markdown": "Markdown Preview"}


@pytest.mark.parametrize(("newer", "older"), [(NOTEBOOK, SCRIPT), (SCRIPT, NOTEBOOK)])
def test_make_notebooks_keeps_the_newer_file_and_the_outputs(root, tmp_path, newer, older):
    project, stored = copy_of(root, tmp_path), nbformat.read(root / NOTEBOOK, 4)
    wanted = (project / SCRIPT).read_text(encoding="utf-8").replace("## Sources", "## My sources")
    edited = (project / newer).read_text(encoding="utf-8").replace("## Sources", "## My sources")
    (project / newer).write_text(edited, encoding="utf-8")
    os.utime(project / older, (0, time.time() - 60))
    subprocess.run([*MAKE, "notebooks"], cwd=project, check=True)
    assert (project / SCRIPT).read_text(encoding="utf-8") == wanted
    assert "## My sources" in (project / NOTEBOOK).read_text(encoding="utf-8")
    synced = nbformat.read(project / NOTEBOOK, 4)
    assert [cell.get("outputs") for cell in synced.cells] == [cell.get("outputs") for cell in stored.cells]
    assert synced.metadata.made_from == stored.metadata.made_from
