"""`make outputs`: copy the outputs of executed notebooks into `notebooks/`, so that they can be read without a run.

Library warnings and progress bars are left out, and so are this machine's paths.
"""

import sys
from pathlib import Path
from typing import Any

import nbformat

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


def keep(executed: Path) -> None:
    path = NOTEBOOKS / executed.name
    notebook, ran = nbformat.read(path, 4), nbformat.read(executed, 4)
    ours = [cell for cell in notebook.cells if cell.cell_type == "code"]
    theirs = [c for c in ran.cells if c.cell_type == "code" and "injected-parameters" not in c.metadata.get("tags", [])]
    if [cell.source for cell in ours] != [cell.source for cell in theirs] or not theirs[-1].execution_count:
        sys.exit(f"{executed}: is not a finished run of {path.name} as it now stands; run that again")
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
    for name in sys.argv[1:]:
        keep(Path(name))
