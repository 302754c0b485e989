"""A rubric is a table of checks and weights. A dimension is the credit that it earned, times its penalty factors."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import Any, Generic, Literal, TypeVar, get_args

from reward import moved
from reward.anchors import Outline
from reward.case import Assessment, Case, InputError
from reward.language import Form
from reward.language.marks import Marks
from reward.language.reading import Report
from reward.money import THRESHOLDS
from reward.rubric.options import checked_name, checked_weight

Value = TypeVar("Value")
Role = Literal["credit", "penalty", "scale", "diagnostic"]
LONGEST_DRAFT = 100_000  # characters
TOO_LONG = f"the draft has {{:,}} characters; drafts above {LONGEST_DRAFT:,} are not read"
WEIGHTS = {"completeness": 0.30, "factual_faithfulness": 0.35, "typology_citation": 0.20, "regulatory_language": 0.15}


@dataclass(frozen=True)
class Finding:
    """What one check makes of a draft: a score in 0..1 and, below 1, the reason."""

    score: float
    detail: str = ""

    @classmethod
    def of(cls, score: float, detail: str) -> "Finding":
        return PASSED if score == 1 else cls(float(score), detail)


PASSED = Finding(1.0)


class Context:
    """What a check may look at. Each reading of the text is made once, when a check first asks for it."""

    def __init__(self, case: Case, assessment: Assessment, text: str, rubric: "Rubric") -> None:
        self.case = case
        self.assessment = assessment
        self.text = text
        self.rubric = rubric
        self.evidence_rows = case.evidence(assessment) if assessment.suspicious else ()

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.case, self.text)

    @cached_property
    def report(self) -> Report:
        return Report(self.case, self.text, self.rubric, self.assessment.accepted)

    @cached_property
    def marks(self) -> Marks:
        return Marks(self.case, self.assessment, self.report, self.rubric)

    @cached_property
    def prose(self) -> "moved.Prose":
        return moved.Prose(self)

    @property
    def draft(self) -> "moved.Draft":
        return self.prose.draft

    @property
    def facts(self) -> "moved.Facts":
        return self.prose.facts

    @property
    def ledger(self) -> "moved.Ledger":
        return self.prose.ledger

    @property
    def evidence(self) -> "moved.Group":
        return self.prose.evidence


def as_number(value: object) -> float | None:
    """A bool or a number of any library as a float, and None for anything else."""
    try:
        return float(value) if hasattr(value, "__float__") and not isinstance(value, str) else None
    except (TypeError, ValueError, OverflowError):
        return None


@dataclass(frozen=True)
class Check:
    """`run` returns a `Finding`, a bool or a score in 0..1, and None where the check does not apply.

    A `penalty` multiplies its own dimension, and a `scale` multiplies every dimension. A `diagnostic` is reported
    and never weighed.
    """

    id: str
    dimension: str
    run: Callable[[Context], Finding | float | None]
    related_failure: str
    role: Role = "credit"
    weight: float = 1.0  # among the dimension's credit checks

    def __post_init__(self) -> None:
        checked_name(self.id, "a check's id")
        checked_name(self.dimension, f"check {self.id}: its dimension")
        if not callable(self.run):
            raise InputError(f"check {self.id}: its third argument must be a function of a context; got {self.run!r}")
        if self.role not in get_args(Role):
            raise InputError(f"check {self.id}: its role is one of {', '.join(get_args(Role))}; got {self.role!r}")
        if not checked_weight(self.weight, f"check {self.id}: its weight"):
            raise InputError(f"check {self.id}: its weight must be above 0; to weigh nothing, make it a diagnostic")

    def finding(self, context: Context) -> Finding | None:
        given = self.run(context)
        if given is None or given is PASSED:
            return given
        score = as_number(given.score if isinstance(given, Finding) else given)
        if score is None or not 0 <= score <= 1:
            shown = given.score if isinstance(given, Finding) else given
            raise InputError(f"check {self.id} gave {shown!r}; a check's score must be a bool, or within 0..1")
        return given if isinstance(given, Finding) else Finding.of(score, f"{self.id} gave {score:g}")


@dataclass(slots=True)
class CheckResult:
    check_id: str
    dimension: str
    passed: bool
    score: float
    detail: str
    related_failure: str | None


class _Deferred(Generic[Value]):
    """A field that may be given as a function, which is called when the field is first read."""

    def __init__(self, default: Value) -> None:
        self.default = default

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __set__(self, record: object, value: Value | Callable[[], Value]) -> None:
        vars(record)[self.name] = value

    def __get__(self, record: object, owner: type) -> Value:
        if record is not None and callable(vars(record)[self.name]):
            self.__set__(record, vars(record)[self.name]())
        return self.default if record is None else vars(record)[self.name]


@dataclass(frozen=True)
class Result:
    """Where no check has read the decision, as under `basic`, it is read only if someone asks for it."""

    total: float
    dimensions: dict[str, float]
    checks: list[CheckResult]
    rubric: str
    rubric_version: str
    decision: _Deferred[str] = _Deferred("file")
    decided: _Deferred[bool] = _Deferred(True)

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in vars(self)}

    @property
    def failures(self) -> list[CheckResult]:
        return [check for check in self.checks if not check.passed]


def compose_rewards(
    scores: Mapping[str, float] | Sequence[float], weights: Mapping[str, float] | Sequence[float]
) -> float:
    """The weighted mean of scores, matched to weights by name or by position."""
    named = dict(scores) if isinstance(scores, Mapping) else dict(enumerate(scores))
    shares = dict(weights) if isinstance(weights, Mapping) else dict(enumerate(weights))
    if named.keys() != shares.keys():
        raise InputError(f"scores are for {list(named)} and weights for {list(shares)}; they must match")
    if not all(0 <= share < math.inf for share in shares.values()) or not any(shares.values()):
        raise InputError(f"weights must be finite, not negative and not all zero; got {list(shares.values())}")
    if not all(map(math.isfinite, named.values())):
        raise InputError(f"scores must be finite; got {list(named.values())}")
    # Rounded, so that drafts which tie are not told apart by the order of a sum.
    return round(math.fsum(named[key] * shares[key] for key in named) / math.fsum(shares.values()), 12)  # type: ignore[index]


@dataclass(frozen=True, eq=False)
class Rubric:
    name: str
    version: str
    checks: tuple[Check, ...]
    weights: Mapping[str, float] = field(default_factory=lambda: dict(WEIGHTS))
    thresholds: Mapping[str, tuple[Decimal, ...]] = field(default_factory=lambda: dict(THRESHOLDS))
    typologies: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    waived: frozenset[str] = frozenset()  # dimensions that lost a credit check; where none applies, they are earned
    forms: tuple[Form, ...] = ()  # the closed language that it reads, if any

    def __post_init__(self) -> None:
        checked_name(self.name, "a rubric's name")
        for dimension, weight in self.weights.items():
            checked_name(dimension, "a dimension's name")
            checked_weight(weight, f"the weight of {dimension}")
        compose_rewards(dict.fromkeys(self.weights, 0.0), self.weights)
        ids = set()
        for check in self.checks:
            if not isinstance(check, Check):
                raise InputError(f"{check!r} is not a check; write Check(id, dimension, function, related_failure)")
            if check.dimension not in self.weights:
                raise InputError(
                    f"check {check.id}: give its dimension {check.dimension!r} a weight, or use one of "
                    f"{list(self.weights)}"
                )
            if check.id in ids:
                raise InputError(f"check {check.id}: needs an id of its own; to replace a check, use `without` first")
            ids.add(check.id)
        earning = {check.dimension for check in self.checks if check.role == "credit"}
        if empty := self.weights.keys() - earning - self.waived:
            known = ", ".join(dict.fromkeys(check.dimension for check in self.checks))
            raise InputError(f"rubric {self.name}: no check earns credit in {min(empty)!r}; the dimensions are {known}")

    def extend(
        self,
        name: str,
        *,
        weights: Mapping[str, float] | None = None,
        thresholds: Mapping[str, Iterable[Decimal | int | str]] | None = None,
        typologies: Mapping[str, Iterable[str]] | None = None,
        checks: Iterable[Check] = (),
        forms: Iterable[Form] = (),
    ) -> "Rubric":
        """A copy with these changes. Its version gains a digest of them, so that scores stay traceable."""
        return moved.extended(self, name, weights or {}, thresholds or {}, typologies or {}, checks, forms)

    def without(self, *ids: str, name: str | None = None) -> "Rubric":
        """A copy that lacks these checks. A dimension left with none is dropped, and the rest share its weight."""
        return moved.reduced(self, ids, name)

    def score(self, case: Case, assessment: Assessment, text: str) -> Result:
        if len(text) > LONGEST_DRAFT:
            refusal = CheckResult("rubric_length", "completeness", False, 0.0, TOO_LONG.format(len(text)), "too_long")
            return Result(0.0, dict.fromkeys(self.weights, 0.0), [refusal], self.name, self.version, "file", False)
        context = Context(case, assessment, text, self)
        results = []
        earned, possible = dict.fromkeys(self.weights, 0.0), dict.fromkeys(self.weights, 0.0)
        factors = dict.fromkeys(self.weights, 1.0)
        for check in self.checks:
            finding = check.finding(context)
            if finding is None:
                continue
            passed = finding.score == 1
            failure = None if passed else check.related_failure
            results.append(CheckResult(check.id, check.dimension, passed, finding.score, finding.detail, failure))
            if check.role == "credit":
                earned[check.dimension] += check.weight * finding.score
                possible[check.dimension] += check.weight
            elif check.role == "penalty":
                factors[check.dimension] *= finding.score
            elif check.role == "scale":
                factors = {name: factor * finding.score for name, factor in factors.items()}
        for name in self.waived:
            if not possible[name]:
                earned[name] = 1.0
        dimensions = {name: round(earned[name] / (possible[name] or 1) * factors[name], 12) for name in self.weights}
        total = compose_rewards(dimensions, self.weights)
        return Result(total, dimensions, results, self.name, self.version, *self.decision(context))

    def decision(self, context: Context) -> tuple[Any, Any]:
        """What the draft decides, and whether it says so. In free prose, a draft that does not is a filing."""
        if self.forms:
            return context.report.decision, context.report.decision != "none"
        if "prose" in vars(context):
            return context.draft.decision, bool(context.draft.decisions)
        given = (context.case, context.assessment, context.text, self)
        return lambda: Context(*given).draft.decision, lambda: bool(Context(*given).draft.decisions)
