"""What a user says of a ledger, on the command line or in a TOML file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated

from pydantic import BeforeValidator, ConfigDict, RootModel

from reward.files import PathLike, validated
from sarkit.files import read_toml

# A TOML file may give one word without brackets.
Words = Annotated[Sequence[str], BeforeValidator(lambda given: given if isinstance(given, list) else [given])]


@dataclass(frozen=True)
class LedgerOptions:
    """What a file does not say for itself. None means: work it out, or refuse."""

    __pydantic_config__ = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    columns: Mapping[str, str] = field(default_factory=dict)  # role -> a column's name or position, or "" for none
    account: str | None = None
    currency: str | None = None
    day_first: bool | None = None
    decimal_comma: bool | None = None
    encoding: str | None = None
    all_incoming: bool = False
    date_format: str | None = None  # as for strptime
    flip_signs: bool | None = None
    in_words: Words = ()
    out_words: Words = ()
    skip: Mapping[str, Words] = field(default_factory=dict)  # column -> the values whose rows are left out
    keep: Mapping[str, Words] = field(default_factory=dict)  # column -> the values whose rows are transactions
    drop_repeats: bool = False
    allow_currency: Words = ()  # codes that are not built in


def load_options(path: PathLike) -> LedgerOptions:
    """The options in a TOML file. A key may be spelt as its flag is, with hyphens."""
    record = {key.replace("-", "_"): value for key, value in read_toml(path).items()}
    return validated(RootModel[LedgerOptions], record, str(path)).root
