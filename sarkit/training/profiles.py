"""A run's settings: a profile's defaults, the user's changes, and the arguments that they give to each library.

Unsloth changes some of TRL's defaults on a GPU, silently, so every argument that matters is spelt out.
"""

import sys
from typing import Any, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from reward.case import InputError, Record
from reward.files import validated
from reward.rubric.groups import Credit
from sarkit.datasets.prompts import Task
from sarkit.notebook import parameters
from sarkit.training import machine

LARGE_GPU = 22  # gigabytes
GPU_MODEL = "unsloth/Qwen3-4B-Instruct-2507"


class Settings(Record):
    """The defaults are those of the `cpu` profile."""

    profile: str
    gpu: bool
    task: Task = "triage"
    model_name: str = "HuggingFaceTB/SmolLM2-135M-Instruct"
    rubric: str = "exact"
    seed: NonNegativeInt = 0
    train_cases: str = ""
    eval_cases: str = ""
    train_count: PositiveInt = 2048
    eval_count: PositiveInt = 24
    ledger_rows: int = Field(5, ge=5)
    other_rows: PositiveInt = 2
    max_prompt_tokens: PositiveInt = 896
    max_completion_tokens: PositiveInt = 320
    load_in_4bit: bool = False
    lora_rank: PositiveInt = 16
    start_from: str = ""
    decision_steps: NonNegativeInt = 0
    teacher: str = "careless"
    sft_steps: NonNegativeInt = 80
    sft_batch_size: PositiveInt = 2
    sft_learning_rate: PositiveFloat = 1e-3
    verdict_steps: NonNegativeInt = 84
    verdict_prompts: PositiveInt = 6
    verdict_generations: int = Field(48, ge=2)
    verdict_learning_rate: PositiveFloat = 3e-4
    grpo_steps: NonNegativeInt = 60
    prompts_per_step: PositiveInt = 2
    num_generations: int = Field(8, ge=2)
    learning_rate: PositiveFloat = 3e-4
    credit: Credit = "plain"
    beta: NonNegativeFloat = 0.0
    temperature: PositiveFloat = 1.0
    scale_rewards: Literal["group", "batch", "none"] = "group"
    save_steps: PositiveInt = 10
    fast_cpu: bool = True
    cpu_bf16: bool = False
    use_vllm: bool = False

    @property
    def even_odds(self) -> bool:
        """Whether the warm start must leave the verdict open. It does, unless one is taught or was learnt before."""
        return self.task == "triage" and not (self.decision_steps or self.start_from)

    def model_args(self) -> dict[str, Any]:
        """For `FastLanguageModel.from_pretrained`. A GPU's dtype is left to Unsloth: a T4 has no bf16."""
        args = {
            "max_seq_length": self.max_prompt_tokens + self.max_completion_tokens,
            "load_in_4bit": self.load_in_4bit,
        }
        if not self.gpu:
            return args | {"dtype": "bfloat16" if self.cpu_bf16 else "float32", "use_gradient_checkpointing": False}
        return args | ({"fast_inference": True, "max_lora_rank": self.lora_rank} if self.use_vllm else {})

    def lora_args(self) -> dict[str, Any]:
        """For `FastLanguageModel.get_peft_model`."""
        return {
            "r": self.lora_rank,
            "lora_alpha": self.lora_rank * 2,
            "lora_dropout": 0.0,
            "use_gradient_checkpointing": "unsloth" if self.gpu else False,
            "random_state": self.seed,
        }

    def _trainer_args(self) -> dict[str, Any]:
        on_cpu = {"use_cpu": True, "bf16": False, "gradient_checkpointing": False}
        return ({} if self.gpu else on_cpu) | {
            "seed": self.seed,
            "optim": "adamw_8bit" if self.gpu else "adamw_torch_fused",
            "lr_scheduler_type": "linear",
            "weight_decay": 0.0,
            "max_grad_norm": 1.0,
            "logging_steps": 1,
            "save_strategy": "steps",
            "save_steps": self.save_steps,
            "save_total_limit": 2,  # one stays whole while the next is written
            "report_to": "none",
            "disable_tqdm": True,  # `Run.train` shows a bar of its own
        }

    def sft_args(self, steps: int | None = None) -> dict[str, Any]:
        """For `SFTConfig`, by default with `sft_steps`."""
        steps = self.sft_steps if steps is None else steps
        return self._trainer_args() | {
            "max_steps": steps,
            "per_device_train_batch_size": self.sft_batch_size * (2 if self.even_odds else 1),  # with the stubs
            "gradient_accumulation_steps": 1,
            "learning_rate": self.sft_learning_rate,
            "warmup_steps": steps // 10,
            "max_length": self.max_prompt_tokens + self.max_completion_tokens,
            "completion_only_loss": True,
            "train_sampling_strategy": "sequential",  # the rows come shuffled, with both labels in each batch
        }

    def grpo_args(self) -> dict[str, Any]:
        """For `GRPOConfig`. A batch is exactly one group, which both back ends accept unchanged."""
        return self._trainer_args() | {
            "max_steps": self.grpo_steps,
            "num_generations": self.num_generations,
            "per_device_train_batch_size": self.num_generations,
            "gradient_accumulation_steps": self.prompts_per_step,
            "max_completion_length": self.max_completion_tokens,
            "learning_rate": self.learning_rate,
            "warmup_steps": 0,
            "temperature": self.temperature,
            "beta": self.beta,
            "scale_rewards": self.scale_rewards,
            "loss_type": "bnpo",  # with "dapo" or "dr_grpo", Unsloth rewrites the arguments below on a GPU
            "shuffle_dataset": False,  # as in the warm start
            "epsilon": 0.2,
            "epsilon_high": 0.2,
            "mask_truncated_completions": False,
            "use_vllm": self.use_vllm,
        }

    def verdict_args(self, tokens: int) -> dict[str, Any]:
        """For `GRPOConfig`, with rollouts of so many tokens. Its credit is relative, which scaling would undo."""
        return self.grpo_args() | {
            "max_steps": self.verdict_steps,
            "num_generations": self.verdict_generations,
            "per_device_train_batch_size": self.verdict_generations,
            "gradient_accumulation_steps": self.verdict_prompts,
            "max_completion_length": tokens,
            "learning_rate": self.verdict_learning_rate,
            "warmup_steps": self.verdict_steps // 10,
            "max_grad_norm": 0.02,  # always reached, or the first steps' large gradients would slow Adam to the end
            "lr_scheduler_type": "polynomial",
            "lr_scheduler_kwargs": {"power": 0.5},  # it falls late, since the last steps are the hardest
            "adam_beta1": 0.7,  # more momentum overshoots into one answer for all
            "temperature": 1.0,
            "scale_rewards": "none",
        }


_ON_GPU = {
    "model_name": GPU_MODEL,
    "eval_count": 96,
    "sft_steps": 40,
    "sft_learning_rate": 2e-4,
    "verdict_steps": 200,
    "verdict_prompts": 2,  # all of a step's rollouts are sampled at once, and docs/training.md adds up their memory
    "verdict_generations": 8,
    "verdict_learning_rate": 5e-5,
    "learning_rate": 5e-5,
}
PROFILES: dict[str, dict[str, Any]] = {
    "smoke": {
        "train_count": 32,
        "eval_count": 2,
        "sft_steps": 8,
        "sft_learning_rate": 2e-3,
        "verdict_steps": 2,
        "verdict_prompts": 2,
        "verdict_generations": 16,
        "grpo_steps": 2,
        "prompts_per_step": 1,
        "save_steps": 4,
    },
    "cpu": {},
    "t4": _ON_GPU
    | {
        "load_in_4bit": True,
        "ledger_rows": 8,
        "other_rows": 8,
        "max_prompt_tokens": 1152,
        "max_completion_tokens": 384,
        "grpo_steps": 100,
        "prompts_per_step": 1,
    },
    "large-gpu": _ON_GPU
    | {
        "ledger_rows": 16,
        "other_rows": 16,
        "max_prompt_tokens": 1792,
        "max_completion_tokens": 768,
        "lora_rank": 32,
        "grpo_steps": 300,
        "prompts_per_step": 2,
    },
}
GPU_PROFILES = ("t4", "large-gpu")


def profile_settings(profile: str, gpu: bool | None = None, **changes: Any) -> Settings:
    """A profile with changes, whatever the hardware. A change of None keeps the default."""
    if profile not in PROFILES:
        raise InputError(f"there is no profile {profile!r}; choose from {', '.join(PROFILES)}")
    given = {name: value for name, value in changes.items() if value is not None}
    defaults = PROFILES[profile]
    taught = given.get("task") == "draft" or given.get("decision_steps") not in (None, 0, "0")
    if taught or given.get("rubric") == "basic":  # that stage would pay for the decision, which `basic` never reads
        defaults = defaults | {"verdict_steps": 0}
    record = defaults | given | {"profile": profile, "gpu": profile in GPU_PROFILES if gpu is None else gpu}
    settings = validated(Settings, record, "parameters")
    if (settings.use_vllm or settings.load_in_4bit) and not settings.gpu:
        raise InputError("parameters: use_vllm and load_in_4bit need a GPU; leave them unset")
    return settings


def choose_settings(profile: str = "auto", **changes: Any) -> Settings:
    """Settings for this machine. Call it before importing unsloth, which picks its back end once."""
    memory = machine.gpu_gigabytes()
    if profile == "auto":
        profile = "large-gpu" if memory >= LARGE_GPU else "t4" if memory else "cpu"
    if profile in GPU_PROFILES and not memory:
        raise InputError(f"the profile {profile} needs a GPU; mend that, or use the profile cpu. {machine.obstacle()}")
    if not memory:
        print(machine.obstacle(), machine.ON_THE_CPU, file=sys.stderr)
    gpu = bool(memory) and profile != "cpu"
    if not gpu:
        machine.use_the_cpu()
    if changes.get("cpu_bf16") is None:
        changes["cpu_bf16"] = not gpu and machine.bf16_is_faster()
    return profile_settings(profile, gpu, **changes)


def notebook_settings(namespace: dict[str, Any]) -> Settings:
    """The settings that a notebook's parameters ask for."""
    types = {name: field.annotation for name, field in Settings.model_fields.items() if name != "gpu"}
    given = parameters(namespace, types | {"run_dir": str})
    given.pop("run_dir", None)
    return choose_settings(**given)
