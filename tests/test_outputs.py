"""The outputs that are stored in notebooks/ come from the present code and parameters."""

import copy
import dataclasses
import shutil

import jupytext
import keep_outputs
import nbformat
import pytest
import stamps
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from sarkit.training.profiles import PROFILES


@pytest.mark.parametrize("name", stamps.SHOWS)
def test_stored_outputs_are_current(root, name):
    notebook = nbformat.read(root / "notebooks" / f"{name}.ipynb", 4)
    assert not stamps.differences(name, notebook, notebook.metadata.get(stamps.KEY)), f"run `make outputs-{name}`"
    assert all(cell.execution_count for cell in stamps.code_cells(notebook)), f"run `make outputs-{name}`"


def test_every_notebook_is_watched(root):
    assert {path.stem for path in (root / "notebooks").glob("0*.ipynb")} == stamps.SHOWS.keys()


@pytest.fixture
def notebook():
    parameters = new_code_cell('amlworld = ""', metadata={"tags": ["parameters"]})
    return new_notebook(cells=[new_markdown_cell("Text"), parameters, new_code_cell('print("# Who")  # a heading')])


@pytest.mark.parametrize(
    ("cell", "source", "stale"),
    [
        (0, "Other text", False),
        (2, '# Now above.\n\nprint("# Who")', False),
        (2, 'print("# Why")  # a heading', True),
        (1, 'amlworld = "folder"', True),
    ],
)
def test_code_makes_outputs_stale_and_words_do_not(notebook, cell, source, stale):
    made_from = stamps.stamp("03_grpo", notebook)
    notebook.cells[cell].source = source
    assert bool(stamps.differences("03_grpo", notebook, made_from)) == stale


def test_a_change_makes_stale_only_the_notebooks_that_show_it(notebook, root, tmp_path, monkeypatch):
    def stale():
        found = {name[:2] for name in stamps.SHOWS if stamps.differences(name, notebook, made_from[name])}
        monkeypatch.undo()
        return found

    made_from, load = {name: stamps.stamp(name, notebook) for name in stamps.SHOWS}, stamps.load_rubric
    for rubric, shown_in in (("strict", {"02", "04", "05"}), ("exact", {"02", "03", "04", "05"})):
        raised = {rubric: dataclasses.replace(load(rubric), version="next")}
        monkeypatch.setattr(stamps, "load_rubric", lambda name, raised=raised: raised.get(name) or load(name))
        assert stale() == shown_in
    monkeypatch.setattr(stamps, "PROMPT_VERSION", 0)
    assert stale() == {"01", "03"}
    monkeypatch.setitem(PROFILES, "cpu", {"grpo_steps": 1})
    assert stale() == {"03"}
    shutil.copytree(root / "data", tmp_path / "data")
    (tmp_path / "data" / "experiment" / "sandbox.json").write_text("{}")
    monkeypatch.setattr(stamps, "ROOT", tmp_path)
    assert stale() == {"04"}


@pytest.fixture
def executed(notebook, tmp_path, monkeypatch):
    """Writes the pair, and a run of it with these parameters."""
    monkeypatch.setattr(keep_outputs, "NOTEBOOKS", tmp_path / "notebooks")

    def write(**parameters):
        for suffix, form in (("py", "py:percent"), ("ipynb", "ipynb")):
            jupytext.write(notebook, tmp_path / "notebooks" / f"03_grpo.{suffix}", fmt=form)
        ran = copy.deepcopy(notebook)
        ran.metadata.papermill = {"parameters": parameters}
        ran.cells[2].update(execution_count=3, outputs=[new_output("stream", name="stdout", text="# Who\n")])
        nbformat.write(ran, tmp_path / "03_grpo.ipynb")
        return tmp_path / "03_grpo.ipynb"

    (tmp_path / "notebooks").mkdir()
    return write


def test_kept_outputs_get_their_stamp(executed):
    keep_outputs.keep(executed(amlworld="", run_dir="elsewhere", cpu_bf16=False))
    kept = nbformat.read(keep_outputs.NOTEBOOKS / "03_grpo.ipynb", 4)
    assert kept.cells[2].outputs[0].text == "# Who\n"
    assert stamps.differences("03_grpo", kept, kept.metadata.made_from) == []


def test_outputs_of_other_parameters_are_not_kept(executed):
    with pytest.raises(SystemExit, match=r"parameters was \{'amlworld': 'folder'\}"):
        keep_outputs.keep(executed(amlworld="folder"))


def test_outputs_that_went_stale_after_their_run_are_not_kept(executed, monkeypatch):
    path = executed()
    nbformat.write(keep_outputs.stamped(path), path)
    monkeypatch.setattr(stamps, "PROMPT_VERSION", 0)
    with pytest.raises(SystemExit, match=r"prompt was \d+ and is now 0"):
        keep_outputs.keep(path)


def test_keeping_outputs_never_buries_an_edit_to_the_script(executed):
    path = executed()
    with (keep_outputs.NOTEBOOKS / "03_grpo.py").open("a") as script:
        script.write("\n# %%\nmine = 1\n")
    with pytest.raises(SystemExit, match="run `make notebooks` first"):
        keep_outputs.keep(path)
