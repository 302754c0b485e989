import os
import subprocess
import sys

import pytest

# A random model's drafts all tie under strict, so this rubric also looks at their letters.
# With KILL_AT set, it kills its own process on that draft, in the middle of a step.
VARIED = """
import os, signal
from reward import STRICT, Check, Finding

def letters(context):
    if "KILL_AT" in os.environ:
        os.environ["KILL_AT"] = str(int(os.environ["KILL_AT"]) - 1)
        if os.environ["KILL_AT"] == "0":
            os.kill(os.getpid(), signal.SIGKILL)
    return Finding(context.draft.text.count("e") % 10 / 10)

RUBRIC = STRICT.extend("varied", weights={"letters": 1}, checks=[Check("letters", "letters", letters, "letters")])
"""


@pytest.fixture(scope="session")
def tiny_run(tiny_model, tmp_path_factory):
    """Parameters that take the GRPO notebook through in well under a minute."""
    rubric = tmp_path_factory.mktemp("rubric") / "varied.py"
    rubric.write_text(VARIED)
    sizes = {"sft_steps": 2, "grpo_steps": 2, "num_generations": 2, "eval_count": 1, "save_steps": 1}
    return {"profile": "smoke", "model_name": tiny_model, "rubric": f"{rubric}:RUBRIC", **sizes}


@pytest.fixture(scope="session")
def papermill(root):
    """Run a notebook in `folder`, and return what it printed."""

    def run(notebook, folder, parameters, *, env=None, interpreter=sys.executable, fails=False):
        path = root / "notebooks" / f"{notebook}.ipynb" if isinstance(notebook, str) else notebook
        command = [interpreter, "-m", "papermill", path, folder / "executed.ipynb", "--log-output", "--no-progress-bar"]
        command += [word for pair in parameters.items() for word in ("-p", *pair)]
        done = subprocess.run(
            list(map(str, command)), cwd=folder, env=os.environ | (env or {}), capture_output=True, text=True
        )
        assert bool(done.returncode) == fails, done.stderr[-4000:]
        return done.stderr

    return run
