"""Score a draft: `aml_reward(case, case.assessment, text)`. No model, clock or random source is used."""

import importlib.util
import runpy
from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any, ClassVar, Literal

from reward import moved
from reward.case import Assessment, Case, InputError, Record
from reward.files import read_toml, validated
from reward.rubric.basic import BASIC
from reward.rubric.core import Result, Rubric
from reward.rubric.exact import EXACT
from reward.rubric.functions import function_rubric

Reward = str | Path | Rubric | Callable[..., Any]  # all that `load_rubric` takes


class _Rubrics(Mapping[str, Rubric]):
    """The rubrics by name. `strict` brings the reader of free prose along, so it loads only when asked for."""

    own: ClassVar = {"basic": BASIC, "exact": EXACT}

    def __getitem__(self, name: str) -> Rubric:
        return moved.STRICT if name == "strict" else self.own[name]

    def __iter__(self) -> Iterator[str]:
        return iter(["strict", *self.own])

    def __len__(self) -> int:
        return len(self.own) + 1


RUBRICS = _Rubrics()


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


def load_rubric(spec: Reward) -> Rubric:
    """`strict`, `basic`, `exact`, a TOML file of changes, a function of `(case, text)`, or `file.py:name`."""
    if isinstance(spec, Rubric):
        return spec
    if callable(spec):
        return function_rubric(spec)
    spec = str(spec)
    if spec in RUBRICS:
        return RUBRICS[spec]
    if spec.endswith(".toml"):
        file = validated(_RubricFile, read_toml(spec), spec)
        name = Path(spec).stem if file.name is None else file.name
        try:
            return RUBRICS[file.base].extend(name, **file.model_dump(exclude={"name", "base"}))
        except InputError as error:
            raise InputError(f"{spec}: {error}") from None
    if ":" in spec[1:]:
        found = load_object(spec)
        if isinstance(found, Rubric) or callable(found):
            return load_rubric(found)
    raise InputError(
        f"{spec!r} is not a rubric; give strict, basic, exact, a .toml file, or file.py:name of a Rubric or a function"
    )


def aml_reward(case: Case, assessment: Assessment | None, text: str, rubric: Reward = "strict") -> Result:
    """Score a draft in 0..1, with each dimension and check. Any string gets a score."""
    if assessment is None:
        raise InputError(
            f"case {case.id} has no assessment to score against; add one, or use verify, which needs no label"
        )
    return load_rubric(rubric).score(case, assessment, text)


def __getattr__(name: str) -> Any:
    return moved.attribute(__name__, name)
