"""What `Rubric.extend` and `Rubric.without` do. The changes are checked before any draft is scored."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal, InvalidOperation
from typing import Any

from reward.case import InputError
from reward.language import Form
from reward.rubric.core import Rubric
from reward.rubric.options import checked_name
from sarkit.rubrics.functions import FunctionRubric

SMALLEST_AMOUNT, LARGEST_AMOUNT = Decimal("1e-8"), Decimal("1e18")  # as a transaction's


def extended(
    rubric: Rubric,
    name: str,
    weights: Mapping[str, float],
    thresholds: Mapping[str, object],
    typologies: Mapping[str, object],
    checks: object,
    forms: object,
) -> Rubric:
    new_thresholds = {
        checked_name(currency, "a currency").upper(): _each(_checked_amount, values, f"the thresholds of {currency}")
        for currency, values in thresholds.items()
    }
    new_typologies = {
        checked_name(typology, "a typology"): _each(checked_name, names, f"the names of {typology}")
        for typology, names in typologies.items()
    }
    new_forms = checked_list(forms, "forms")
    if new_forms and not (rubric.forms and all(isinstance(form, Form) for form in new_forms)):
        raise InputError(f"rubric {name}: forms are made with @form, and extend EXACT")
    return _derived(
        rubric,
        name=name,
        forms=(*rubric.forms, *new_forms),
        checks=(*rubric.checks, *checked_list(checks, "checks")),
        weights={**rubric.weights, **weights},
        thresholds={**rubric.thresholds, **new_thresholds},
        typologies={**rubric.typologies, **new_typologies},
    )


def reduced(rubric: Rubric, ids: tuple[str, ...], name: str | None) -> Rubric:
    known = [check.id for check in rubric.checks]
    for id_ in ids:
        if checked_name(id_, "each argument of `without`") not in known:
            raise InputError(f"rubric {rubric.name} has no check {id_!r}; it has {', '.join(known) or 'none'}")
    kept = tuple(check for check in rubric.checks if check.id not in ids)
    weights = {key: weight for key, weight in rubric.weights.items() if any(c.dimension == key for c in kept)}
    if not ids or not weights:
        raise InputError(f"rubric {rubric.name}: `without` must remove at least one check, and leave at least one")
    waived = {check.dimension for check in rubric.checks if check.id in ids and check.role == "credit"}
    return _derived(
        rubric,
        name=f"{rubric.name} without {', '.join(sorted(ids))}" if name is None else name,
        checks=kept,
        weights=weights,
        waived=(rubric.waived | waived).intersection(weights),
    )


def _derived(rubric: Rubric, **changes: Any) -> Rubric:
    if isinstance(rubric, FunctionRubric):
        raise InputError(f"{rubric.name} is a function, and has no checks or weights to change; edit the function")
    changed = replace(rubric, **changes)
    return replace(changed, version=f"{rubric.version.split('+')[0]}+{_digest(changed)}")


def _digest(rubric: Rubric) -> str:
    """Of the tables, in whatever order they were written. It does not cover a check's code."""
    tables = (
        sorted((check.id, check.dimension, check.role, float(check.weight)) for check in rubric.checks),
        sorted((dimension, float(weight)) for dimension, weight in rubric.weights.items()),
        sorted((currency, sorted(map(float, values))) for currency, values in rubric.thresholds.items()),
        sorted((typology, sorted(names)) for typology, names in rubric.typologies.items()),
        sorted(rubric.waived),
        *sorted((*form.wording, form.serves) for form in rubric.forms),
    )
    return hashlib.sha256(repr(tables).encode()).hexdigest()[:8]


def checked_list(items: object, what: str) -> tuple[Any, ...]:
    """A string would otherwise be taken for a list of its letters."""
    if isinstance(items, str | bytes) or not isinstance(items, Iterable):
        raise InputError(f"{what} must be a list; write [{items!r}]")
    return tuple(items)


def _each(checked: Callable[[object, str], object], items: object, what: str) -> tuple[object, ...]:
    return tuple(checked(item, f"each of {what}") for item in checked_list(items, what))


def _checked_amount(value: object, what: str) -> Decimal:
    with suppress(InvalidOperation):  # it is no number, or NaN
        if SMALLEST_AMOUNT <= (amount := Decimal(str(value))) <= LARGEST_AMOUNT:
            return amount
    limits = f"from {SMALLEST_AMOUNT:f} to {LARGEST_AMOUNT:,f}"
    raise InputError(f"{what} must be {limits}: a number above 0, such as 10000; got {value!s:.40}")
