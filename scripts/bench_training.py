"""`make bench-train`: a GRPO step on the CPU, stock and with `speed_up`, on whole drafts and on short rollouts.

Each side runs in a process of its own, so that its peak memory is its own. The base model samples, so nearly every
token differs, and the reward makes no group tie: the worst case for `speed_up`. Whole drafts all have 160 tokens.
"""

import json
import resource
import subprocess
import sys
import tempfile
from typing import Any

from sarkit.training import data
from sarkit.training.profiles import choose_settings

COMPLETION_TOKENS = 160
SIZES = {"grpo_steps": 1, "prompts_per_step": 2, "verdict_steps": 1, "verdict_prompts": 2, "verdict_generations": 8}


def all_different(completions: list[Any], **_: Any) -> list[float]:
    return [float(index) for index in range(len(completions))]


def measure(stage: str, side: str) -> None:
    settings = choose_settings("cpu", train_count=8, max_completion_tokens=COMPLETION_TOKENS, cpu_bf16=False, **SIZES)
    from unsloth import FastLanguageModel  # isort: skip
    from datasets import Dataset
    from trl import GRPOConfig, GRPOTrainer

    from sarkit.training.speed import speed_up

    model, tokenizer = FastLanguageModel.from_pretrained(settings.model_name, **settings.model_args())
    model = FastLanguageModel.get_peft_model(model, **settings.lora_args())
    args = settings.grpo_args() if stage == "whole" else settings.verdict_args(data.verdict_tokens(tokenizer))
    args["generation_kwargs"] = {"min_new_tokens": args["max_completion_length"], "use_cache": True}
    rows = Dataset.from_list(data.grpo_rows(data.run_cases(settings)[0], settings))
    with tempfile.TemporaryDirectory() as folder:
        config = GRPOConfig(folder, **args | {"save_strategy": "no"})
        trainer = GRPOTrainer(model, [all_different], config, rows, processing_class=tokenizer)
        if side == "fast":
            speed_up(trainer, one_line=stage == "verdict")
        seconds = trainer.train().metrics["train_runtime"]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20)
    print(json.dumps([seconds, peak]))


def main() -> None:
    for stage in ("whole", "verdict"):
        seconds = {}
        for side in ("stock", "fast"):
            done = subprocess.run([sys.executable, __file__, stage, side], capture_output=True, text=True, check=False)
            if done.returncode:
                sys.exit(done.stderr)
            seconds[side], peak = json.loads(done.stdout.splitlines()[-1])
            rate = 60 * SIZES["prompts_per_step"] / seconds[side]
            print(f"{stage:8}{side:6}{seconds[side]:6.1f} s a step {rate:5.1f} prompts a minute {peak:5.1f} GB at peak")
        print(f"{stage:8}speed-up {seconds['stock'] / seconds['fast']:.1f}x", flush=True)


if __name__ == "__main__":
    if sys.argv[1:]:
        measure(*sys.argv[1:])
    else:
        main()
