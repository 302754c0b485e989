"""Faster GRPO steps on a CPU, with the same gradients: `speed_up(trainer)`.

A group's samples share a prompt, and stock TRL computes it once for each of them, both to generate and to learn.
Here it is computed once and shared through transformers' key-value cache. While generating, LoRA is merged and
the cache is allocated once.
Nothing depends on the architecture. On a GPU, Unsloth has its own kernels, and this module is not used.
"""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from functools import partial
from typing import Any

import torch
from peft.tuners.lora import Linear as LoraLinear
from transformers.cache_utils import DynamicLayer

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

    _reuse_freed_memory()
    trainer.rollout_func = _rollout
    trainer._get_per_token_logps_and_entropies = log_probs


def _reuse_freed_memory() -> None:
    """glibc hands every large tensor back to the system, which must then zero it again. Have this process keep them."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_max = -1, -4  # from malloc.h
        ctypes.CDLL(None).mallopt(trim_threshold, -1)
        ctypes.CDLL(None).mallopt(mmap_max, 0)


def _shared_cache(model: Any, ids: Any, mask: Any, generating: bool = False) -> Any:
    """Run each distinct prompt once. Each row gets its prompt's keys and values, and gradients flow back."""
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


class _RoomyLayer(DynamicLayer):  # type: ignore[misc]
    """A layer of the cache that is allocated once. The stock one is copied whole for every new token."""

    def __init__(self, filled: Any, room: int) -> None:
        super().__init__()
        self.__dict__.update(vars(filled))
        self._buffers = [torch.nn.functional.pad(states, (0, 0, 0, room)) for states in (filled.keys, filled.values)]

    def update(self, keys: Any, values: Any, *_: Any, **__: Any) -> tuple[Any, Any]:
        start = self.get_seq_length()
        end = start + keys.size(-2)
        for buffer, states in zip(self._buffers, (keys, values), strict=True):
            buffer[..., start:end, :] = states
        self.keys, self.values = (buffer[..., :end, :] for buffer in self._buffers)
        return self.keys, self.values


def _linear(weight: Any, bias: Any, inputs: Any) -> Any:
    """With few rows, BLAS is faster when the weight is the left operand."""
    outputs = (weight @ inputs.reshape(-1, inputs.size(-1)).T).T.contiguous().view(*inputs.shape[:-1], -1)
    return outputs if bias is None else outputs + bias


@contextmanager
def _merged(model: Any) -> Iterator[None]:
    """One product for each LoRA layer, not three. On copies: merging in place would build up rounding errors."""
    layers = [m for m in model.modules() if isinstance(m, LoraLinear) and type(m.base_layer) is torch.nn.Linear]
    weights = {layer: layer.weight + layer.get_delta_weight(model.active_adapter) for layer in layers}
    if type(head := model.get_output_embeddings()) is torch.nn.Linear:
        weights[head] = head.weight
    for layer, weight in weights.items():
        layer.forward = partial(_linear, weight, layer.bias)
    try:
        yield
    finally:
        for layer in weights:
            del layer.forward


def _rollout(prompts: list[Any], trainer: Any) -> dict[str, Any]:
    model, tokenizer, config = trainer.model, trainer.processing_class, copy(trainer.generation_config)
    config.use_cache = True
    encoded = [prompt_ids(tokenizer, prompt) for prompt in prompts]
    ids, mask = left_padded(tokenizer, encoded)
    with torch.no_grad(), _merged(model):
        cache = _shared_cache(model, ids[:, :-1], mask[:, :-1], generating=True)
        cache.layers = [_RoomyLayer(x, config.max_new_tokens) if type(x) is DynamicLayer else x for x in cache.layers]
        output = model.generate(input_ids=ids, attention_mask=mask, past_key_values=cache, generation_config=config)
    completions = []
    for row in output[:, ids.size(1) :].tolist():
        end = next((at + 1 for at, token in enumerate(row) if token in trainer.eos_token_ids), len(row))
        completions.append(row[:end])
    return {"prompt_ids": encoded, "completion_ids": completions, "logprobs": None}
