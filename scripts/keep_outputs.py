"""`make outputs`: copy the outputs of executed notebooks into `notebooks/`, so that they can be read without a run.

Library warnings and progress bars are left out, and so are this machine's paths. The outputs get a stamp of what
they were made from: the one that `--stamp` gave them as their run ended or, without one, today's.
"""

import argparse
import sys
from pathlib import Path
from typing import Any

import jupytext
import nbformat
from stamps import KEY, code_cells, differences, stamp

from sarkit.files import write_lines

NOTEBOOKS = Path(__file__).parent.parent / "notebooks"
WIDGET = "application/vnd.jupyter.widget-view+json"


def kept(outputs: list[Any]) -> list[Any]:
    found: list[Any] = []
    for output in outputs:
        if output.get("name") == "stderr":
            lines = [line for line in output.text.splitlines(keepends=True) if line.startswith("WARNING at step")]
            output = nbformat.v4.new_output("stream", name="stdout", text="".join(lines))
        data = output.get("data", {})
        if output.get("text") == "" or WIDGET in data or "<progress" in data.get("text/html", ""):
            continue
        if found and "text" in output and "text" in found[-1]:
            found[-1].text += output.text
        else:
            found.append(output)
    return found


def stamped(executed: Path) -> Any:
    """The stamp goes among papermill's notes, since the rest of the metadata is copied from the notebook that ran."""
    ran = nbformat.read(executed, 4)
    ran.metadata.papermill.setdefault(KEY, stamp(executed.stem, ran))
    return ran


def keep(executed: Path) -> None:
    path = NOTEBOOKS / executed.name
    notebook, ran = nbformat.read(path, 4), stamped(executed)
    if [c.source for c in notebook.cells] != [c.source for c in jupytext.read(path.with_suffix(".py")).cells]:
        sys.exit(f"{path}: differs from its .py, and would become the newer of the two; run `make notebooks` first")
    ours, theirs = code_cells(notebook), code_cells(ran)
    reasons = differences(path.stem, notebook, ran.metadata.papermill[KEY])
    if not theirs[-1].execution_count or any(output.output_type == "error" for output in theirs[-1].outputs):
        reasons.append("it did not finish")
    if reasons:
        sys.exit(f"{executed}: is not kept, since {', and '.join(reasons)}; run `make outputs-{path.stem}`")
    notebook.metadata[KEY] = ran.metadata.papermill[KEY]
    for count, (cell, source) in enumerate(zip(ours, theirs, strict=True), 1):
        cell.outputs, cell.execution_count = kept(source.outputs), count
        for output in cell.outputs:
            if "execution_count" in output:
                output.execution_count = count
    text = nbformat.writes(notebook)
    for folder, short in ((NOTEBOOKS.parent.resolve(), "."), (Path.home(), "~")):
        text = text.replace(f"{folder}/", f"{short}/")
    write_lines(path, [text])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("executed", nargs="+", type=Path)
    parser.add_argument("--stamp", action="store_true", help="only note, in each file, what it was made from")
    given = parser.parse_args()
    for executed in given.executed:
        if given.stamp:
            write_lines(executed, [nbformat.writes(stamped(executed))])
        else:
            keep(executed)
