"""Train on the SAR reward with plain TRL, in as many processes as `accelerate launch` starts. See beyond-one-gpu.md."""

import argparse
import gc
import json

import torch

import sarkit.training  # noqa: F401  # turns off the libraries' usage reports

if not torch.cuda.is_available():
    import unsloth  # noqa: F401  # TRL's own output head needs Triton, and Unsloth supplies one for CPUs

from datasets import Dataset
from peft import LoraConfig
from trl import GRPOConfig, GRPOTrainer

from reward import trl_reward
from reward.files import read_records

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("rows", help="from `sar-reward dataset`")
parser.add_argument("model", help="a model that knows the format, such as one from `sar-reward export`")
parser.add_argument("out")
parser.add_argument("--steps", type=int, default=100)
parser.add_argument("--tokens", type=int, default=512, help="the longest completion")
parser.add_argument("--rubric", default="strict")
options = parser.parse_args()

gpu = torch.cuda.is_available()
trainer = GRPOTrainer(
    model=options.model,
    reward_funcs=[trl_reward(options.rubric)],
    train_dataset=Dataset.from_list([row for _, row in read_records(options.rows)]),
    peft_config=LoraConfig(r=16, lora_alpha=32, target_modules="all-linear", task_type="CAUSAL_LM"),
    args=GRPOConfig(
        output_dir=options.out,
        max_steps=options.steps,
        num_generations=8,
        per_device_train_batch_size=4,  # a group is shared between two processes
        max_completion_length=options.tokens,
        learning_rate=1e-5,
        logging_steps=1,
        report_to="none",
        use_cpu=not gpu,
        bf16=gpu,
    ),
)
trainer.train()
trainer.save_model()
if trainer.accelerator.is_main_process:
    last = [row for row in trainer.state.log_history if "reward" in row][-1]
    summary = {"processes": trainer.accelerator.num_processes, "steps": last["step"]}
    print(json.dumps(summary | {"reward": last["reward"], "reward_std": last["reward_std"]}))
trainer.accelerator.end_training()
# The trainer keeps the process group's threads alive, and one that runs while Python shuts down aborts the process.
del trainer
gc.collect()
