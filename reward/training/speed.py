"""Faster GRPO steps on a CPU, with the same gradients: `speed_up(trainer)`.

A group's samples share a prompt, and stock TRL computes it once for each of them, both to generate and to learn.
Here it is computed once and shared through transformers' key-value cache, and LoRA is merged while generating.
Nothing depends on the architecture. On a GPU, Unsloth has its own kernels, and this module is not used.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch

from reward.training.data import prompt_ids
from reward.training.generation import left_padded


def speed_up(trainer: Any) -> None:
    """Generate through TRL's `rollout_func`, and override the one method that runs the model on a batch."""
    if trainer.args.gradient_checkpointing or trainer.accelerator.num_processes > 1:
        raise ValueError("speed_up needs one process and no gradient checkpointing, which drops the cache")
    stock = trainer._get_per_token_logps_and_entropies

    def log_probs(
        model: Any, input_ids: Any, attention_mask: Any, logits_to_keep: int, *args: Any, **kwargs: Any
    ) -> Any:
        shared = input_ids.size(1) - logits_to_keep - 1  # the prompt's last token predicts the first of the draft
        return stock(partial(_forward, model, shared), input_ids, attention_mask, logits_to_keep, *args, **kwargs)

    trainer.rollout_func = _rollout
    trainer._get_per_token_logps_and_entropies = log_probs


def _shared_cache(model: Any, ids: Any, mask: Any, generating: bool = False) -> Any:
    """Run each distinct prompt once. Every row gets its prompt's keys and values, and gradients flow back through them."""
    distinct, owner = torch.cat([ids, mask], dim=1).unique(dim=0, return_inverse=True)
    ids, mask = distinct.chunk(2, dim=1)
    positions = (mask.cumsum(1) - 1).clamp(min=0) if generating else None  # as `generate` counts them
    backbone = model.get_base_model().base_model
    cache = backbone(input_ids=ids, attention_mask=mask, position_ids=positions, use_cache=True).past_key_values
    cache.reorder_cache(owner)
    return cache


def _forward(model: Any, shared: int, input_ids: Any, attention_mask: Any, labels: Any, **kwargs: Any) -> Any:
    cache = _shared_cache(model, input_ids[:, :shared], attention_mask[:, :shared])
    rest = {"input_ids": input_ids[:, shared:], "labels": labels[:, shared:]}
    return model(**rest, attention_mask=attention_mask, past_key_values=cache, **kwargs)


@contextmanager
def _merged(model: Any) -> Iterator[None]:
    """Merge into copies of the frozen weights: merging and unmerging in place would let rounding errors build up."""
    weights = [module.get_base_layer().weight for module in model.modules() if hasattr(module, "lora_A")]
    originals = [weight.data for weight in weights]
    for weight in weights:
        weight.data = weight.data.clone()
    model.merge_adapter()
    try:
        yield
    finally:
        model.unmerge_adapter()
        for weight, original in zip(weights, originals, strict=True):
            weight.data = original


@torch.no_grad()
def _rollout(prompts: list[Any], trainer: Any) -> dict[str, Any]:
    model, tokenizer = trainer.model, trainer.processing_class
    encoded = [prompt_ids(tokenizer, prompt) for prompt in prompts]
    ids, mask = left_padded(tokenizer, encoded)
    with _merged(model):
        cache = _shared_cache(model, ids[:, :-1], mask[:, :-1], generating=True)
        output = model.generate(
            input_ids=ids,
            attention_mask=mask,
            past_key_values=cache,
            generation_config=trainer.generation_config,
            use_cache=True,
        )
    completions = []
    for row in output[:, ids.size(1) :].tolist():
        end = next((at + 1 for at, token in enumerate(row) if token in trainer.eos_token_ids), len(row))
        completions.append(row[:end])
    return {"prompt_ids": encoded, "completion_ids": completions, "logprobs": None}
