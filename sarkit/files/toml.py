"""A TOML file, within limits."""

import re
import tomllib
from typing import Any

from reward.case import InputError
from reward.files import MB, PathLike, read_text

LARGEST_TOML = 1 * MB
DEEPEST_TOML = 30
# The parser's time and memory grow with the square of a key's parts, so a.a.a... is refused before it runs.
LONG_KEY = re.compile(rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:\\.|[^"\\\n])*+"|'[^'\n]*+')[ \t]*+){{{DEEPEST_TOML}}}""")


def read_toml(path: PathLike) -> dict[str, Any]:
    text = read_text(path, limit=LARGEST_TOML)
    try:
        if LONG_KEY.search(text):
            raise RecursionError
        table = tomllib.loads(text)
        _check_toml(table, 0)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: not TOML ({error})") from None
    except ValueError:
        raise InputError(f"{path}: holds a number that is too large; a whole number must fit in 64 bits") from None
    except RecursionError:
        raise InputError(f"{path}: its lists or tables are nested more than {DEEPEST_TOML} deep") from None
    return table


def _check_toml(value: object, depth: int) -> None:
    """Fail as the parser does, on what it lets through and no message could print."""
    if depth > DEEPEST_TOML:
        raise RecursionError
    if isinstance(value, int) and value.bit_length() > 64:
        raise ValueError
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            _check_toml(item, depth + 1)
