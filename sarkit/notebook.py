"""What all the notebooks share."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import create_model

from reward.case import InputError, Record
from reward.files import validated

HEADER = "# Parameters\n"  # the first line of the cell that papermill adds, and of a notebook's own


def _names_set(history: Sequence[str]) -> list[str]:
    """The names that the last parameters cell to run assigns. `history` is IPython's `In`: the cells as they ran."""
    cells = [source for source in history if source.startswith(HEADER)]
    return re.findall(r"(?m)^([^\W_]\w*) *=", cells[-1]) if cells else []


def parameters(namespace: Mapping[str, Any], types: Mapping[str, Any]) -> dict[str, Any]:
    """A notebook's parameters, as their types. Papermill may pass `5e-6` as text, and only warns of a misspelt name.

    A name is refused only where a parameters cell sets it, so other cells may hold anything and run in any order.
    """
    for name in _names_set(namespace.get("In", [])):
        if name not in types:
            guess = get_close_matches(name, list(types), n=1)
            advice = f"did you mean {guess[0]!r}?" if guess else "a variable of your own goes in another cell"
            raise InputError(f"there is no parameter {name!r}; {advice}")
    given = {name: str(v) if isinstance(v, Path) else v for name in types if (v := namespace.get(name)) is not None}
    fields: dict[str, Any] = {name: (types[name], ...) for name in given}
    return validated(create_model("Parameters", __base__=Record, **fields), given, "parameters").model_dump()


@dataclass(frozen=True, repr=False)
class Table:
    """Markdown, which a notebook draws when it is a cell's last value."""

    text: str

    def __repr__(self) -> str:
        return self.text

    def _repr_markdown_(self) -> str:
        return self.text


def _cell(value: object) -> str:
    """A pair of dollar signs would be drawn as mathematics. Markdown heeds the backslash, and MathJax the span."""
    text = f"{value:.2f}" if isinstance(value, float) else str(value)
    return " ".join(text.split()).replace("|", "\\|").replace("$", "<span>\\$</span>")


def table(rows: Iterable[Mapping[str, object]]) -> Table:
    """The first row's keys are the headings."""
    listed = list(rows)
    if not listed:
        return Table("No rows.")
    lines = [list(listed[0]), [":--"] * len(listed[0]), *(row.values() for row in listed)]
    return Table("\n".join(f"| {' | '.join(map(_cell, line))} |" for line in lines))


def runs_folder() -> Path:
    """`runs/` at the top of the checkout, also for a notebook started inside `notebooks/`."""
    here = Path.cwd()
    return (here.parent if here.name == "notebooks" and (here.parent / "reward").is_dir() else here) / "runs"
