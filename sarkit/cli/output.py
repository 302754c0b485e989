"""What the commands share: their common arguments, and tables in which users' text stays text."""

import os
import re
import sys
from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path
from typing import Annotated, Literal

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text
from typer import Argument, Option

from reward.case import InputError
from sarkit.files import draft_files
from sarkit.rubrics import rubric_file

CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e]")  # these could rewrite the terminal

Format = Literal["table", "jsonl"]
Cases = Annotated[Path, Argument(metavar="CASES", help="Cases or training rows, as JSON Lines.")]
Drafts = Annotated[
    Path, Argument(metavar="DRAFTS", help="JSON Lines, a folder of <case id>.md, .txt or .docx, or one such file.")
]
RubricOption = Annotated[str, Option("--rubric", help="basic, strict, exact, a .toml file, or file.py:name.")]
Rewards = Annotated[
    list[str] | None,
    Option("--rubric", help="basic, strict (the default), exact, a .toml file or file.py:name. Repeat to compare."),
]
FormatOption = Annotated[Format, Option("--format", help="With jsonl, standard output holds only records.")]
Seed = Annotated[int, Option(min=0, help="Seed of everything that is random.")]


def note(message: str) -> None:
    print(CONTROL.sub(" ", message), file=sys.stderr)


def table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Numbers are shown to three places."""
    grid = Table(*(Column(Text(name), overflow="fold") for name in columns), box=box.SIMPLE_HEAD, pad_edge=False)
    for row in rows:
        grid.add_row(*(Text(f"{cell:.3f}" if isinstance(cell, float) else CONTROL.sub(" ", str(cell))) for cell in row))
    Console(width=None if sys.stdout.isatty() else 140).print(grid)


def keep_inputs(outputs: Iterable[Path | None], inputs: Iterable[Path | str | None]) -> None:
    """Before any work, refuse an output that the command also reads, writes twice or could not write.

    Among the inputs, a folder stands for its drafts, and a string for a rubric as `--rubric` takes it.
    """
    taken = {_identity(file) for given in inputs if given for file in _files_of(given)}
    for path in filter(None, outputs):
        if _identity(path) in taken or path.is_dir():
            raise InputError(f"{path}: is a folder, or a file that this command also uses; write to another path")
        taken.add(_identity(path))
        folder = next(parent for parent in Path(os.path.realpath(path)).parents if os.path.lexists(parent))
        if not folder.is_dir() or not os.access(folder, os.W_OK | os.X_OK):
            raise InputError(f"{path}: cannot be written ({folder} is not a folder that you may write in)")


def _files_of(given: Path | str) -> list[Path]:
    if isinstance(given, str):
        file = rubric_file(given)
        return [file] if file else []
    return draft_files(given) if given.is_dir() else [given]


def _identity(path: Path) -> Hashable:
    """The same for every name of a file: through a link of either kind, or in another letter case."""
    try:
        found = path.stat()
    except OSError:
        return os.path.realpath(path)
    return found.st_dev, found.st_ino
