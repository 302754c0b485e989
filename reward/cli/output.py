"""What the commands share: their common arguments, and tables in which users' text stays text."""

import re
import sys
from collections.abc import Iterable, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from reward.case import InputError

CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e]")  # these could rewrite the terminal


class Format(StrEnum):
    table = "table"
    jsonl = "jsonl"


Cases = Annotated[Path, typer.Argument(metavar="CASES", help="Cases or training rows, as JSON Lines.")]
Drafts = Annotated[
    Path, typer.Argument(metavar="DRAFTS", help="JSON Lines, a folder of <case id>.md files, or one such file.")
]
RubricOption = Annotated[str, typer.Option("--rubric", help="strict, basic, a .toml file of changes, or file.py:name.")]
FormatOption = Annotated[Format, typer.Option("--format", help="With jsonl, standard output holds only records.")]
Seed = Annotated[int, typer.Option(min=0, help="Seed of everything that is random.")]


def note(message: str) -> None:
    print(CONTROL.sub(" ", message), file=sys.stderr)


def table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Numbers are shown to three places."""
    grid = Table(*(Column(Text(name), overflow="fold") for name in columns), box=box.SIMPLE_HEAD, pad_edge=False)
    for row in rows:
        grid.add_row(*(Text(f"{cell:.3f}" if isinstance(cell, float) else CONTROL.sub(" ", str(cell))) for cell in row))
    Console(width=None if sys.stdout.isatty() else 140).print(grid)


def keep_inputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Refuse to write over a file that the command reads, or to write one file twice."""
    taken = {path.resolve() for path in inputs if path}
    for path in filter(None, outputs):
        if path.resolve() in taken or path.is_dir():
            raise InputError(f"{path}: is a folder, or a file that this command also uses; write to another path")
        taken.add(path.resolve())
