"""Drafts and TOML in files, and writing a file whole and private."""

from sarkit.files.drafts import DraftRecord, draft_files, load_drafts, load_pairs, pair_up, to_json, write_drafts
from sarkit.files.toml import read_toml
from sarkit.files.writing import append_lines, destination, replacing, write_lines

__all__ = ["DraftRecord", "draft_files", "load_drafts", "load_pairs", "pair_up", "to_json", "write_drafts"]
__all__ += ["append_lines", "destination", "read_toml", "replacing", "write_lines"]
