"""Cases in files, with errors that name the line and the field."""

import json
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from reward.case import Case, InputError
from reward.files.reading import PathLike, read_text

Model = TypeVar("Model", bound=BaseModel)
LONGEST_NUMBER = 400  # digits, with those that an exponent stands for; any float fits


def read_records(path: PathLike) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each object of a JSON Lines file, after its place (`cases.jsonl, line 3`)."""
    lines = read_text(path).rstrip().split("\n")
    for number, line in enumerate(lines, 1):
        if line.strip():
            place = f"{path}, line {number}"
            remedy = "write one object a line"
            if number == len(lines):
                remedy += ", and delete this last line if a write was cut short"
            yield place, _json_object(line, place, remedy)


def _json_object(line: str, place: str, remedy: str = "write one object a line") -> dict[str, Any]:
    try:
        record = json.loads(line, parse_float=_decimal, parse_int=lambda digits: int(_decimal(digits)))
    except json.JSONDecodeError as error:
        raise InputError(f"{place}: not JSON ({error.msg}); {remedy}") from None
    except ArithmeticError:
        raise InputError(f"{place}: holds a number of more than {LONGEST_NUMBER} digits") from None
    except RecursionError:
        raise InputError(f"{place}: its lists or objects are nested too deeply") from None
    if not isinstance(record, dict):
        raise InputError(f"{place}: expected a JSON object; {remedy}")
    return record


def _decimal(digits: str) -> Decimal:
    number = Decimal(digits)
    if len(digits) > LONGEST_NUMBER or abs(number.adjusted()) > LONGEST_NUMBER:
        raise OverflowError
    return number


def validated(model: type[Model], record: object, place: str) -> Model:
    """`record` as `model`, or an error that names the place and the field."""
    try:
        return model.model_validate(record)
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        message = first["msg"].removeprefix("Value error, ")
        raise InputError(f"{place}: {field + ': ' if field else ''}{message}") from None


def parse_case(value: object, place: str) -> Case:
    """A case from an object, a mapping or a JSON string."""
    return validated(Case, _json_object(value, place) if isinstance(value, str) else value, place)


def load_cases(path: PathLike) -> list[Case]:
    """The cases of a cases file or of a file of training rows."""
    cases: dict[str, Case] = {}
    for place, record in read_records(path):
        case = parse_case(record.get("case", record), place)
        if cases.setdefault(case.id, case) != case:
            raise InputError(f"{place}: a different case already has the id {case.id}; ids must be unique")
    if not cases:
        raise InputError(f"{path}: holds no cases")
    return list(cases.values())
