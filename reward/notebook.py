"""What all the notebooks share."""

from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import create_model

from reward.case import InputError, Record
from reward.files import validated


def parameters(namespace: dict[str, Any], types: Mapping[str, Any]) -> dict[str, Any]:
    """A notebook's parameters, as their types. Papermill may pass `5e-6` as text, and only warns of a misspelt name.

    The parameters cell starts with `_earlier = set(globals())`, so whatever is newer was meant as a parameter.
    """
    for name in sorted(namespace.keys() - namespace.get("_earlier", namespace.keys()) - types.keys()):
        if not name.startswith("_") and not callable(namespace[name]):
            del namespace[name]  # so that the mended cell can run
            guess = get_close_matches(name, list(types), n=1)
            raise InputError(
                f"there is no parameter {name!r}; "
                + (f"did you mean {guess[0]!r}?" if guess else "see the parameters cell")
            )
    namespace.pop("_earlier", None)
    given = {name: str(v) if isinstance(v, Path) else v for name in types if (v := namespace.get(name)) is not None}
    fields: dict[str, Any] = {name: (types[name], ...) for name in given}
    return validated(create_model("Parameters", __base__=Record, **fields), given, "parameters").model_dump()


def runs_folder() -> Path:
    """`runs/` at the top of the checkout, also for a notebook started inside `notebooks/`."""
    here = Path.cwd()
    return (here.parent if here.name == "notebooks" and (here.parent / "reward").is_dir() else here) / "runs"
