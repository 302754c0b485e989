"""A user's own rubric: a TOML file of changes, a function, or an object in a Python file."""

import importlib.util
import runpy
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal

from reward.case import InputError, Record
from reward.files import validated
from reward.rubric import Reward, load_rubric
from reward.rubric.core import Rubric
from sarkit.files import read_toml
from sarkit.rubrics.functions import function_rubric

NAMES = ("basic", "strict", "exact")


class _RubricFile(Record):
    name: str | None = None
    base: Literal["strict", "basic", "exact"] = "strict"
    weights: dict[str, float] | None = None
    thresholds: dict[str, list[Decimal]] | None = None
    typologies: dict[str, list[str]] | None = None


def load_object(spec: str) -> Any:
    """What `file.py:name` or `module:name` refers to. This runs the user's code."""
    source, _, name = spec.rpartition(":")
    if source.endswith(".py") and not Path(source).is_file():
        raise InputError(f"{source}: no such file")
    if not source or (source.startswith(".") and not source.endswith(".py")):
        raise InputError(f"{spec}: write file.py:name or module:name")
    try:
        names = runpy.run_path(source) if source.endswith(".py") else vars(importlib.import_module(source))
    except (ImportError, SyntaxError) as error:
        raise InputError(f"{source}: cannot be loaded ({error})") from None
    if name not in names:
        raise InputError(f"{source}: defines no {name!r}")
    return names[name]


def rubric_file(spec: str) -> Path | None:
    """The file that `load_rubric` would read for this name, if any."""
    source = spec if spec.endswith(".toml") else spec.rpartition(":")[0]
    if source.endswith((".toml", ".py")):
        return Path(source)
    try:
        module = importlib.util.find_spec(source) if source else None
    except (ImportError, SyntaxError, ValueError):
        return None  # loading it will say why
    return Path(module.origin) if module and module.origin else None


def rubric_from(spec: Reward) -> Rubric:
    """All that `load_rubric` takes beyond a `Rubric` and the names `basic` and `exact`."""
    if callable(spec):
        return function_rubric(spec)
    spec = str(spec)
    if spec in NAMES:
        return load_rubric(spec)
    if spec.endswith(".toml"):
        file = validated(_RubricFile, read_toml(spec), spec)
        name = Path(spec).stem if file.name is None else file.name
        try:
            return load_rubric(file.base).extend(name, **file.model_dump(exclude={"name", "base"}))
        except InputError as error:
            raise InputError(f"{spec}: {error}") from None
    if ":" in spec[1:]:
        found = load_object(spec)
        if isinstance(found, Rubric) or callable(found):
            return load_rubric(found)
    raise InputError(
        f"{spec!r} is not a rubric; give strict, basic, exact, a .toml file, or file.py:name of a Rubric or a function"
    )
