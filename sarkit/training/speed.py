"""Faster training on a CPU, with the same gradients: `speed_up(trainer)`.

`sharing.py` computes what rows share once, and `decoding.py` generates. Here they are fitted to TRL, and GRPO's
samples are regrouped: a sample with no advantage has no gradient and is left out, and equal samples become one.

No architecture is named, but a model with sliding windows, a recurrent state or attention code of its own keeps the
stock path. On a GPU, Unsloth has its own kernels, and this module is not used.
"""

import ctypes
import math
import platform
from collections import Counter
from collections.abc import Iterable
from copy import copy
from typing import Any

import torch
from transformers.cache_utils import DynamicCache, DynamicLayer

from sarkit.training.data import prompt_ids
from sarkit.training.decoding import complete
from sarkit.training.sharing import Row, Tree, log_chances, sharing

Batch = dict[str, Any]
TOKENS_A_BATCH = 1400  # distinct ones; each holds about 2 MB in a model of 135M
PARTS = ("prompt_ids", "prompt_mask", "completion_ids", "completion_mask")


def applies_to(model: Any) -> bool:
    plain_cache = all(type(layer) is DynamicLayer for layer in DynamicCache(config=model.config).layers)
    plain_attention = model.config._attn_implementation == "sdpa" and model.is_backend_compatible()
    return bool(model.device.type == "cpu" and plain_cache and plain_attention)


def speed_up(trainer: Any, one_line: bool = False, answers: Iterable[str] = ()) -> None:
    """For an `SFTTrainer` or a `GRPOTrainer`. With `one_line`, a rollout ends with its first line.

    A group that sampled none of one of `answers` is given a rollout of it. That alone changes what is learnt.
    """
    if trainer.args.gradient_checkpointing or trainer.accelerator.num_processes > 1:
        raise ValueError("speed_up needs one process and no gradient checkpointing")
    if not applies_to(trainer.model) or trainer.aux_loss_enabled:
        return
    grpo = hasattr(trainer, "rollout_func")
    name = "_get_per_token_logps_and_entropies" if grpo else "compute_loss"
    stock, backbone = getattr(trainer, name), trainer.model.get_base_model().base_model

    def shared(*args: Any, **kwargs: Any) -> Any:
        with sharing(backbone):
            return stock(*args, **kwargs)

    reuse_freed_memory()
    setattr(trainer, name, shared)
    if grpo:
        _Steps(trainer, one_line, sorted(answers))


def reuse_freed_memory() -> None:
    """glibc hands every large tensor back to the system, which must then zero it again. Have this process keep them."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_max = -1, -4  # from malloc.h
        ctypes.CDLL(None).mallopt(trim_threshold, -1)
        ctypes.CDLL(None).mallopt(mmap_max, 0)


class _Steps:
    """Takes over a GRPO trainer's sampling and, where the loss is linear in the advantages, its batches."""

    def __init__(self, trainer: Any, one_line: bool, answers: list[str]) -> None:
        self.trainer, self.one_line, self.answers, self.entropy = trainer, one_line, answers, 0.0
        self.stock_prepare, self.stock_loss = trainer._prepare_inputs, trainer.compute_loss
        trainer.rollout_func = self.rollout
        args = trainer.args
        on_policy = args.num_iterations == 1 and args.steps_per_generation == args.gradient_accumulation_steps
        other_terms = args.beta or trainer._entropy_bonus_enabled or args.top_entropy_quantile < 1
        if args.loss_type == "bnpo" and on_policy and not other_terms and args.off_policy_mask_threshold is None:
            trainer._prepare_inputs, trainer.compute_loss = self.prepare, self.loss
            trainer._get_per_token_logps_and_entropies = self.log_chances

    def log_chances(self, model: Any, ids: Any, mask: Any, count: int, *_: Any, **__: Any) -> tuple[Any, ...]:
        """The entropies are zeros, since `loss` logs that of the rollout."""
        chances = log_chances(model, ids, mask, count, self.trainer.temperature)
        return chances, torch.zeros_like(chances), None

    def rollout(self, prompts: list[Any], trainer: Any) -> dict[str, Any]:
        tokenizer, config = trainer.processing_class, copy(trainer.generation_config)
        config.use_cache = True
        if self.one_line:
            config.eos_token_id = [tokenizer.eos_token_id, tokenizer.encode("\n", add_special_tokens=False)[-1]]
        encoded = [prompt_ids(tokenizer, prompt) for prompt in prompts]
        tokens, self.entropy = complete(trainer.model, tokenizer, encoded, not self.one_line, generation_config=config)
        lines = [tokenizer.encode(f"{a}.\n", add_special_tokens=False)[: config.max_new_tokens] for a in self.answers]
        for start in range(0, len(tokens), size := trainer.num_generations):
            lost = [line for line in lines if line not in tokens[start : start + size]][: size // 4]
            tokens[start : start + len(lost)] = lost
        return {"prompt_ids": encoded, "completion_ids": tokens, "logprobs": None}

    def prepare(self, generation_batch: Any) -> Batch:
        trainer, before = self.trainer, self.trainer._buffered_inputs
        batch: Batch = self.stock_prepare(generation_batch)
        if trainer._buffered_inputs is not before:
            trainer._buffered_inputs = regrouped(trainer._buffered_inputs)
            batch = trainer._buffered_inputs[0]
        return batch

    def loss(self, model: Any, inputs: Batch, *args: Any, **kwargs: Any) -> Any:
        if inputs:
            loss = self.stock_loss(model, inputs, *args, **kwargs)
        else:  # gradients of zero, so that the optimiser's momentum runs on as it would
            loss = 0 * sum(weight.sum() for weight in model.parameters() if weight.requires_grad)
        if model.training:
            self.trainer._metrics["train"]["entropy"] = [self.entropy]  # of all samples, and not only of those kept
        return loss


def regrouped(batches: list[Batch]) -> list[Batch]:
    """As many batches, some of them empty, whose losses have the same sum. Each loss is a mean over its own tokens."""
    weights, found = Counter[Row](), dict[Row, list[Any]]()
    for batch in batches:
        tokens = batch["completion_mask"].sum().item()
        for advantage, *parts in zip(batch["advantages"].tolist(), *(batch[name] for name in PARTS), strict=True):
            prompt, in_prompt, completion, in_completion = parts
            if abs(advantage) > 1e-6 and in_completion.any():
                row = (*prompt[in_prompt.bool()].tolist(), *completion[in_completion.bool()].tolist())
                weights[row] += advantage / tokens
                found[row] = parts
    rows = sorted(weights)  # so that those which begin alike come together
    count = min(len(batches), math.ceil(Tree(rows).size / TOKENS_A_BATCH)) if rows else 0
    merged: list[Batch] = [{} for _ in batches]
    for index, batch in enumerate(merged[:count]):
        if some := rows[index * len(rows) // count : (index + 1) * len(rows) // count]:
            batch.update({name: torch.stack([found[row][at] for row in some]) for at, name in enumerate(PARTS)})
            batch["advantages"] = torch.tensor([weights[row] for row in some]) * batch["completion_mask"].sum()
    return merged
