"""Released names and paths keep working. Each test has a new interpreter, in which any warning is an error."""

import subprocess
import sys

import pytest

from reward import moved

SAME = [
    ("from reward.training.profiles import Settings as old", "from sarkit.training.profiles import Settings as new"),
    ("from reward.training.runs import Run as old", "from sarkit.training.runs import Run as new"),
    ("from reward.rubric.strict import STRICT as old", "from reward import STRICT as new"),
    ("from reward.rubric import STRICT as old", "from sarkit.prose.strict import STRICT as new"),
    ("from reward.ledger.judge import Verdict as old", "from sarkit.prose.ledger.judge import Ruling as new"),
    ("from reward.evaluation.judge import Verdict as old", "from sarkit.evaluation.llm_judge import Opinion as new"),
    ("from reward.sandbox import Run as old", "from sarkit.sandbox import Trial as new"),
    ("from reward.datasets.importers import amlworld as old", "from sarkit.importers import amlworld as new"),
    ("import reward.draft.text as old", "import reward.text as new"),
    ("import reward; old = reward.evaluation", "import sarkit.evaluation as new"),
]


@pytest.mark.parametrize("order", [1, -1], ids=["old first", "new first"])
def test_an_old_path_gives_the_very_same_object(python, order):
    code = "".join(f"{pair[::order][0]}\n{pair[::order][1]}\nsame.append(old is new)\n" for pair in SAME)
    assert python("-W", "error", "-c", f"import json\nsame = []\n{code}print(json.dumps(same))") == [True] * len(SAME)


def test_every_name_of_the_table_loads():
    for module, names in moved.NAMES.items():
        for name in names.split():
            assert moved.attribute("reward", name) is getattr(sys.modules[module], name)


def test_what_never_existed_is_still_missing():
    with pytest.raises(ImportError):
        from reward import nothing  # noqa: F401
    with pytest.raises(ModuleNotFoundError):
        import reward.training.nothing  # noqa: F401


def test_a_pickle_that_names_an_old_path_opens(python):
    code = (
        "import json, pickle\nprint(json.dumps(pickle.loads(b'creward.training.profiles\\nSettings\\n.').__module__))"
    )
    assert python("-W", "error", "-c", code) == "sarkit.training.profiles"


def test_the_package_still_runs_as_a_command():
    done = subprocess.run([sys.executable, "-W", "error", "-m", "reward", "--help"], capture_output=True, text=True)
    assert done.returncode == 0 and "verify" in done.stdout and not done.stderr
