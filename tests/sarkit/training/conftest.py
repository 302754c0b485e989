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
    sizes |= {"verdict_generations": 2, "max_prompt_tokens": 1600}
    return {"profile": "smoke", "model_name": tiny_model, "rubric": f"{rubric}:RUBRIC", **sizes}
