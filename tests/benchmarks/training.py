"""`make bench-train`: a GRPO step on the CPU, stock and with `speed_up`, on the same prompts and lengths.

Each side runs in a process of its own, so that its peak memory is its own. Every sample is made exactly as long
as a typical reference filing. The first step, which warms the libraries up, is not counted. The ratio is that of
the two sides in float32.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from statistics import fmean

from reward import trl_reward
from reward.datasets.generator import generate_cases
from reward.datasets.prompts import training_rows
from reward.training.machine import bf16_is_faster
from reward.training.profiles import choose_settings

STEPS, COMPLETION_TOKENS = 2, 160
SIDES = {"stock": (False, False), "fast": (True, False), "fast, bf16": (True, True)}


def measure(fast, bf16):
    settings = choose_settings("cpu", grpo_steps=STEPS, max_completion_tokens=COMPLETION_TOKENS, cpu_bf16=bf16)
    from unsloth import FastLanguageModel  # isort: skip
    from datasets import Dataset
    from transformers import TrainerCallback
    from trl import GRPOConfig, GRPOTrainer

    from reward.training.speed import speed_up

    ends = []

    class Clock(TrainerCallback):
        def on_step_end(self, *args, **kwargs):
            ends.append(time.perf_counter())

    model, tokenizer = FastLanguageModel.from_pretrained(settings.model_name, **settings.model_args())
    model = FastLanguageModel.get_peft_model(model, **settings.lora_args())
    same_lengths = {"min_new_tokens": COMPLETION_TOKENS, "use_cache": True}
    with tempfile.TemporaryDirectory() as folder:
        args = GRPOConfig(folder, **settings.grpo_args() | {"save_strategy": "no", "generation_kwargs": same_lengths})
        rows = Dataset.from_list(training_rows(generate_cases(STEPS * settings.prompts_per_step)))
        trainer = GRPOTrainer(model, [trl_reward()], args, rows, processing_class=tokenizer, callbacks=[Clock()])
        if fast:
            speed_up(trainer)
        trainer.train()
    tokens = [row["num_tokens"] for row in trainer.state.log_history if "reward" in row][-1]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20)
    print(json.dumps({"seconds": fmean(b - a for a, b in pairwise(ends)), "gb": peak, "tokens": tokens}))


def main():
    results = {}
    for side in SIDES if bf16_is_faster() else ("stock", "fast"):
        done = subprocess.run([sys.executable, __file__, side], capture_output=True, text=True, check=False)
        if done.returncode:
            sys.exit(done.stderr)
        result = results[side] = json.loads(done.stdout.splitlines()[-1])
        print(
            f"{side:11}{result['seconds']:6.1f} s a step {result['gb']:5.1f} GB at peak {result['tokens']:7.0f} "
            f"tokens in {STEPS} steps",
            flush=True,
        )
    print(f"speed-up: {results['stock']['seconds'] / results['fast']['seconds']:.1f}x")


if __name__ == "__main__":
    measure(*SIDES[sys.argv[1]]) if sys.argv[1:] else main()
