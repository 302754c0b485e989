"""Drafts in files and folders, and each beside its case."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pydantic import ConfigDict

from reward.case import Case, InputError, Record, Text
from reward.files import MB, PathLike, load_cases, read_records, read_text, validated
from sarkit.files.writing import write_lines
from sarkit.word import read_docx

DRAFT_SUFFIXES = (".md", ".txt", ".docx")
LARGEST_DRAFT = 50 * MB


class DraftRecord(Record):
    """One line of a drafts file. Other fields, such as the model's name, are allowed."""

    model_config = ConfigDict(extra="ignore")

    id: Text
    case_id: Text
    text: Any  # kept from pydantic's `str`, which refuses the lone surrogates that a model can write

    def to_json(self) -> str:
        return to_json({"id": self.id, "case_id": self.case_id, "text": self.text})


def to_json(record: object) -> str:
    """One JSON line that any UTF-8 stream can carry. A dataclass becomes an object, wherever it is."""
    return json.dumps(record, ensure_ascii=False, default=asdict).encode("utf-8", "backslashreplace").decode()


def draft_files(folder: Path) -> list[Path]:
    """Without hidden files, and the `~$` one that Word keeps beside an open document."""
    try:
        files = [file for file in folder.iterdir() if not file.name.startswith((".", "~$"))]
    except OSError as error:
        raise InputError(f"{folder}: cannot be read ({error.strerror})") from None
    drafts = [file for file in files if file.suffix.lower() in DRAFT_SUFFIXES]
    return sorted(drafts, key=lambda file: (_is_word(file), file))  # a copy in Word never takes a text file's id


def _is_word(file: Path) -> bool:
    return file.suffix.lower() == ".docx"


def load_drafts(path: PathLike) -> list[DraftRecord]:
    """The drafts of a JSON Lines file, of a folder of `<case id>.md`, `.txt` or `.docx` files, or of one such file."""
    path = Path(path)
    drafts: dict[str, DraftRecord] = {}
    if path.is_dir() or path.suffix.lower() in DRAFT_SUFFIXES:
        for file in draft_files(path) if path.is_dir() else [path]:
            name = file.name if file.stem in drafts else file.stem
            text = read_docx(file, LARGEST_DRAFT) if _is_word(file) else read_text(file, limit=LARGEST_DRAFT)
            drafts[name] = DraftRecord(id=name, case_id=file.stem, text=text)
    else:
        for place, record in read_records(path):
            draft = validated(DraftRecord, record, place)
            if not isinstance(draft.text, str):
                raise InputError(f"{place}: text: must be a string")
            if draft.id in drafts:
                raise InputError(f"{place}: the draft id {draft.id} is used twice; ids must be unique")
            drafts[draft.id] = draft
    if not drafts:
        raise InputError(f"{path}: holds no drafts")
    return list(drafts.values())


def load_pairs(cases: PathLike, drafts: PathLike) -> list[tuple[Case, DraftRecord]]:
    """Each draft beside its case. Where there is one case and one draft's file, the file may have any name."""
    found, written = load_cases(cases), load_drafts(drafts)
    if len(found) == 1 and Path(drafts).suffix.lower() in DRAFT_SUFFIXES:
        written = [written[0].model_copy(update={"case_id": found[0].id})]
    return pair_up(found, written)


def pair_up(cases: Sequence[Case], drafts: Iterable[DraftRecord]) -> list[tuple[Case, DraftRecord]]:
    """Each draft beside its case."""
    by_id = {case.id: case for case in cases}
    pairs = []
    for draft in drafts:
        if draft.case_id not in by_id:
            known = ", ".join(list(by_id)[:3]) + (", ..." if len(by_id) > 3 else "")
            raise InputError(
                f"draft {draft.id}: there is no case {draft.case_id} (the cases are {known}); "
                "set its case_id, or name the file <case id>.md"
            )
        pairs.append((by_id[draft.case_id], draft))
    return pairs


def write_drafts(path: PathLike, cases: Sequence[Case], texts: Iterable[str]) -> None:
    """One draft for each case, under the case's id."""
    records = [DraftRecord(id=case.id, case_id=case.id, text=text) for case, text in zip(cases, texts, strict=True)]
    write_lines(path, (record.to_json() for record in records))
