import ast
import re

import jupytext
import pytest

from sarkit.notebook import HEADER
from sarkit.training.profiles import Settings

LAYERS = [
    *(f"reward.{name}" for name in "moved case money text sections anchors files figures language rubric".split()),
    *(f"sarkit.{name}" for name in "notebook word files rubrics prose importers datasets evaluation".split()),
    *(f"sarkit.{name}" for name in "sandbox training experiment cli".split()),
    "reward.__main__",
]
STACK = {"torch", "unsloth", "trl", "transformers", "peft"}
NOTEBOOKS = ["01_setup", "02_reward", "03_grpo", "04_evaluate", "05_sandbox"]


def imports(path):
    nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
    names = [
        f"{node.module}.{alias.name}" for node in nodes if isinstance(node, ast.ImportFrom) for alias in node.names
    ]
    return names + [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]


def layer_of(name):
    return ".".join(name.split(".")[:2])


def test_imports_point_one_way_and_only_training_has_torch(root):
    for path in (*(root / "reward").rglob("*.py"), *(root / "sarkit").rglob("*.py")):
        layer = layer_of(".".join(path.relative_to(root).with_suffix("").parts))
        if layer in ("reward.__init__", "sarkit.__init__", "reward.moved"):
            continue
        for name in imports(path):
            if layer_of(name) in LAYERS:
                assert LAYERS.index(layer_of(name)) <= LAYERS.index(layer), (path, name)
            assert layer == "sarkit.training" or name.split(".")[0] not in STACK, (path, name)


def test_one_module_of_reward_knows_sarkit(root):
    knowing = [p.name for p in (root / "reward").rglob("*.py") if any(n.startswith("sarkit") for n in imports(p))]
    assert knowing == ["moved.py"]


def test_both_packages_stay_within_their_size(root):
    lines = {
        package: sum(len(path.read_text(encoding="utf-8").splitlines()) for path in (root / package).rglob("*.py"))
        for package in ("reward", "sarkit")
    }
    assert lines["reward"] <= 2_800 and sum(lines.values()) <= 18_500, lines


@pytest.mark.parametrize("rubric", ["basic", "exact"])
def test_the_reward_scores_without_sarkit(python, root, rubric):
    code = f"""
import json, sys
from reward import aml_reward, load_cases, write_report
case = load_cases("data/examples/cases.jsonl")[0]
total = aml_reward(case, case.assessment, write_report(case), {rubric!r}).total
print(json.dumps([total, [name for name in sys.modules if name.startswith("sarkit")]]))
"""
    total, loaded = python("-c", code, cwd=root)
    assert total > 0 and loaded == []


def test_the_training_reward_loads_neither_the_judge_nor_torch(python):
    code = "import sys, json, sarkit.cli, sarkit.training.runs; print(json.dumps(list(sys.modules)))"
    loaded = python("-c", code)
    assert "reward.rubric.trainers" in loaded
    assert not {"sarkit.evaluation.llm_judge", "openai", "torch"} & set(loaded)


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_each_pair_agrees_by_content(root, name):  # jupytext 714, 799; papermill 638
    script, notebook = (jupytext.read(root / "notebooks" / f"{name}.{suffix}") for suffix in ("py", "ipynb"))
    cells = [[(c.cell_type, c.source, c.metadata.get("tags", [])) for c in side.cells] for side in (script, notebook)]
    assert cells[0] == cells[1], "run `make notebooks`"
    assert [tags for _, _, tags in cells[1] if tags] == [["parameters"]]
    assert next(source for _, source, tags in cells[1] if tags).startswith(HEADER)  # or the guard would not read it
    assert notebook.metadata.kernelspec.name == "python3"


@pytest.mark.parametrize("suffix", ["py", "ipynb"])
@pytest.mark.parametrize("name", NOTEBOOKS)
def test_the_installer_and_a_long_list_of_parameters_are_folded(root, name, suffix):
    cells = jupytext.read(root / "notebooks" / f"{name}.{suffix}").cells
    long = [c for c in cells if 'PROJECT = ""' in c.source or (c.metadata.get("tags") and c.source.count("\n") > 12)]
    assert long
    for cell in long:
        assert cell.metadata.get("jupyter") == {"source_hidden": True} and cell.metadata.get("cellView") == "form"


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebooks_links_lead_to_files_of_the_project(root, name):
    """A relative link, such as ../docs/training.md#profiles, opens both on GitHub and under `make lab`."""
    text = (root / "notebooks" / f"{name}.py").read_text(encoding="utf-8")
    for path, heading in re.findall(r"\]\((?!https?:)([\w./-]+\.\w+)#?([\w-]*)\)", text):
        page = (root / "notebooks" / path).read_bytes().decode(errors="replace")
        headings = [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in re.findall(r"(?m)^#+ (.+)", page)]
        assert not heading or heading in headings, (path, heading)


def test_the_grpo_notebook_offers_every_setting_and_the_docs_explain_it(root):
    cell = next(c for c in jupytext.read(root / "notebooks" / "03_grpo.py").cells if c.metadata.get("tags"))
    names = {node.targets[0].id for node in ast.parse(cell.source).body}
    assert names == Settings.model_fields.keys() - {"gpu"} | {"run_dir"}
    manual = (root / "docs" / "training.md").read_text(encoding="utf-8")
    assert [name for name in names if f"`{name}`" not in manual] == []
