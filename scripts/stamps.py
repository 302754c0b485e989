"""What a notebook's outputs were made from, so that a test can tell when they are out of date.

A stamp covers the notebook's code without its comments, and what `SHOWS` lists. It leaves the library's source out, or
any edit would cost a training run. So a change there that shows in the outputs must raise a version.
"""

import hashlib
import io
import json
import tokenize
from pathlib import Path
from typing import Any

from reward.rubric import load_rubric
from sarkit.datasets.prompts import PROMPT_VERSION
from sarkit.training.profiles import profile_settings

ROOT = Path(__file__).parent.parent
KEY = "made_from"  # in a notebook's metadata
UNSEEN = {"run_dir", "cpu_bf16"}  # parameters that the notebook otherwise chooses by itself, on each machine
RUBRICS = ("basic", "strict", "exact")
SHOWS = {
    "01_setup": ("prompt", "model"),
    "02_reward": (*RUBRICS, "data/examples"),
    "03_grpo": ("prompt", "exact", "cpu profile"),
    "04_evaluate": (*RUBRICS, "data/examples", "data/experiment"),
    "05_sandbox": RUBRICS,
}


def code_cells(notebook: Any) -> list[Any]:
    """Those that the notebook shows, and not the one that papermill adds."""
    return [
        c for c in notebook.cells if c.cell_type == "code" and "injected-parameters" not in c.metadata.get("tags", [])
    ]


def bare(source: str) -> str:
    """Code without its comments and empty lines."""
    lines = source.split("\n")
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type == tokenize.COMMENT:
            lines[token.start[0] - 1] = lines[token.start[0] - 1][: token.start[1]].rstrip()
    return "\n".join(filter(None, lines))


def digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:12]


def state_of(part: str) -> str:
    if part in RUBRICS:
        return load_rubric(part).version
    if part.startswith("data/"):
        return digest(*(path.read_bytes() for path in sorted((ROOT / part).rglob("[!.]*")) if path.is_file()))
    settings = profile_settings("cpu")
    profile = digest(json.dumps(settings.model_dump(), sort_keys=True).encode())
    return {"prompt": str(PROMPT_VERSION), "model": settings.model_name, "cpu profile": profile}[part]


def stamp(name: str, notebook: Any) -> dict[str, Any]:
    """Of a notebook that runs now. Its `parameters` are those that papermill set to other values than it shows."""
    cells, shown = code_cells(notebook), {}
    exec(next(cell.source for cell in cells if "parameters" in cell.metadata.get("tags", [])), shown)
    given = notebook.metadata.get("papermill", {}).get("parameters", {})
    other = {key: value for key, value in given.items() if key not in UNSEEN and value != shown.get(key)}
    code = digest(*(bare(cell.source).encode() for cell in cells))
    return {"code": code, "parameters": other} | {part: state_of(part) for part in SHOWS[name]}


def differences(name: str, notebook: Any, made_from: dict[str, Any] | None) -> list[str]:
    """Why outputs with this stamp are not what the notebook would now show."""
    if not made_from:
        return ["its outputs have no stamp"]
    now = stamp(name, notebook) | {"parameters": {}}
    return [f"{key} was {made_from.get(key)} and is now {now[key]}" for key in now if made_from.get(key) != now[key]]
