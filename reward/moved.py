"""The one place where `reward` knows `sarkit`: names that load on first use, and the old paths of moved modules.

from reward import STRICT                    # loads sarkit.prose.strict now, and not before
from reward.training.runs import Run         # the very module sarkit.training.runs, and no copy
"""

import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sarkit.names import *  # noqa: F403

NAMES = {
    "sarkit.cli": "main",
    "sarkit.evaluation.audit": "audit",
    "sarkit.evaluation.llm_judge": "build_judge_prompt",
    "sarkit.evaluation.metrics": "binary_eval binary_eval_with_ci",
    "sarkit.evaluation.rewards": "RUBRICS",
    "sarkit.evaluation.rules": "assess_case",
    "sarkit.files": "DraftRecord draft_files load_drafts load_pairs pair_up read_toml to_json",
    "sarkit.files.drafts": "DRAFT_SUFFIXES write_drafts",
    "sarkit.files.writing": "PRIVATE append_lines destination replacing write_lines",
    "sarkit.prose.strict": "STRICT",
    "sarkit.prose.verify": "Checked Discrepancy LONGEST_NARRATIVE NOT_CHECKED Prose check_claims verify",
    "sarkit.rubrics": "load_object rubric_file rubric_from",
    "sarkit.rubrics.changes": "extended reduced",
    "sarkit.rubrics.study": "GroupScore grpo_score length_penalty",
    "sarkit.word": "read_docx",
}
# An old path -> the next. A package takes its modules along, and later lines apply to the result of earlier ones.
MODULES = {
    **{f"reward.{name}": f"sarkit.{name}" for name in "cli data datasets evaluation experiment".split()},
    **{f"reward.{name}": f"sarkit.{name}" for name in "notebook sandbox training".split()},
    **{f"reward.{name}": f"sarkit.prose.{name}" for name in ("draft", "ledger")},
    **{f"reward.rubric.{name}": f"sarkit.prose.{name}" for name in ("completeness", "facts", "strict")},
    "reward.files.writing": "sarkit.files.writing",
    "reward.rubric.functions": "sarkit.rubrics.functions",
    "reward.files.word": "sarkit.word",
    "sarkit.datasets.importers": "sarkit.importers",
    "sarkit.evaluation.judge": "sarkit.evaluation.llm_judge",
    "sarkit.evaluation.marking": "sarkit.prose.marking",
    "sarkit.evaluation.tieout": "sarkit.prose.page",
    "sarkit.prose.draft.layout": "reward.sections",
    "sarkit.prose.draft.text": "reward.text",
}
# A module -> a class's old name, and its name now.
RENAMED = {
    "sarkit.evaluation.llm_judge": ("Verdict", "Opinion"),
    "sarkit.prose.ledger": ("Verdict", "Ruling"),
    "sarkit.prose.ledger.judge": ("Verdict", "Ruling"),
    "sarkit.prose.marking": ("Run", "Stretch"),
    "sarkit.sandbox": ("Run", "Trial"),
    "sarkit.sandbox.results": ("Run", "Trial"),
}


def names_of(package: str) -> Callable[[str], Any]:
    """A `__getattr__` for a package that once held moved names."""
    return partial(attribute, package)


def attribute(package: str, name: str) -> Any:
    """What `package` once held under `name`."""
    for module, names in NAMES.items():
        if name in names.split():
            return getattr(import_module(module), name)
    if f"{package}.{name}" in MODULES:
        return import_module(f"{package}.{name}")
    raise AttributeError(f"module {package!r} has no attribute {name!r}")


def new_path(path: str) -> str:
    for old, new in MODULES.items():
        if f"{path}.".startswith(f"{old}."):
            path = new + path.removeprefix(old)
    return path


class _OldPaths(MetaPathFinder, Loader):
    def find_spec(self, fullname: str, path: object = None, target: object = None) -> ModuleSpec | None:
        new = new_path(fullname)
        return ModuleSpec(fullname, self) if new != fullname and find_spec(new) else None

    def exec_module(self, module: ModuleType) -> None:
        self._alias(module.__name__, import_module(new_path(module.__name__)))

    def _alias(self, path: str, module: ModuleType) -> None:
        """Loaded submodules come along, or importing one by its old path would hide a function of the same name."""
        sys.modules[path] = module
        if module.__name__ in RENAMED:
            old, new = RENAMED[module.__name__]
            setattr(module, old, getattr(module, new))
        for name, part in list(sys.modules.items()):
            if name.rpartition(".")[0] == module.__name__ and name == part.__name__:
                self._alias(path + name.removeprefix(module.__name__), part)


__getattr__ = names_of("reward")
sys.meta_path.insert(0, _OldPaths())
