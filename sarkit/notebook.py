"""What all the notebooks share."""

import html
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
LETTERS_A_LINE = 90  # of a table, in JupyterLab on a screen of 1366 pixels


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
    """A notebook draws it when it is a cell's last value: from `page`, which is HTML, or else from Markdown."""

    text: str
    page: str | None = None

    def __repr__(self) -> str:
        return self.text

    def _repr_markdown_(self) -> str | None:
        return None if self.page else self.text

    def _repr_html_(self) -> str | None:
        return self.page


def _cell(text: str, room: int) -> str:
    """A word that is wider than its column's share gets places to break, since JupyterLab drops the styles for that."""
    wide, piece = rf"\S{{{room + 1},}}", rf"[^_]{{1,{room}}}_*|_+"
    text = re.sub(wide, lambda word: "\N{ZERO WIDTH SPACE}".join(re.findall(piece, word[0])), text)
    shown = re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(text))
    return f"<td style='text-align: left'>{shown.replace('$', '<span>$</span>')}</td>"  # or it would be mathematics


def table(rows: Iterable[Mapping[str, object]]) -> Table:
    """The first row's keys are the headings. Text is wrapped and never cut, and only `code` is markup."""
    listed = list(rows)
    if not listed:
        return Table("No rows.")
    values = [list(listed[0]), *(row.values() for row in listed)]
    lines = [[f"{v:.2f}" if isinstance(v, float) else " ".join(str(v).split()) for v in line] for line in values]
    room = max(LETTERS_A_LINE // len(lines[0]), 6)
    head, *body = ("".join(_cell(text, room) for text in line) for line in lines)
    page = f"<table><tr style='font-weight: bold'>{head}</tr>{''.join(f'<tr>{line}</tr>' for line in body)}</table>"
    return Table("\n".join(f"| {' | '.join(line)} |" for line in lines), page)


def runs_folder() -> Path:
    """`runs/` at the top of the checkout, also for a notebook started inside `notebooks/`."""
    here = Path.cwd()
    return (here.parent if here.name == "notebooks" and (here.parent / "reward").is_dir() else here) / "runs"
