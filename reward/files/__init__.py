"""Read cases, with errors that name the place."""

from reward import moved
from reward.files.reading import LARGEST_FILE, MB, PathLike, decode, read_bytes, read_text
from reward.files.records import load_cases, parse_case, read_records, validated

__all__ = ["LARGEST_FILE", "MB", "PathLike", "decode", "read_bytes", "read_text"]
__all__ += ["load_cases", "parse_case", "read_records", "validated"]
__getattr__ = moved.names_of(__name__)
