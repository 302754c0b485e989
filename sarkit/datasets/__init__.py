"""Where cases, prompts and reference drafts come from."""

from pathlib import Path


def shipped_data() -> Path:
    """The project's `data/` folder: inside the package when installed from a wheel, beside it in a checkout."""
    package = Path(__file__).parent.parent
    return package / "data" if (package / "data").is_dir() else package.parent / "data"
