"""Faster training and generation on a CPU, with the same gradients: `speed_up(trainer)`.

All prompts share their instructions, and a group's samples share their prompt. Stock TRL computes these again for
every row, and the padding too. Here each shared beginning is computed once, and passed on through transformers'
key-value cache. While generating, LoRA is merged, the cache is allocated once, and finished rows leave the batch.

No architecture is named, but a model with sliding windows or a recurrent state keeps the stock path.
On a GPU, Unsloth has its own kernels, and this module is not used.
"""

import ctypes
import platform
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from functools import partial
from typing import Any
from unittest.mock import patch

import torch
from peft.tuners.lora import Linear as LoraLinear
from transformers.cache_utils import DynamicCache, DynamicLayer
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.modeling_utils import ALL_ATTENTION_FUNCTIONS

from reward.training.data import left_padded, prompt_ids

Row = tuple[int, ...]
WORTH_A_PASS = 24  # tokens: a shorter shared stretch costs more to run alone than it saves
MOST_SCORES = 2**19  # for one head; beyond that, the fused attention kernel is needed to save memory


def applies_to(model: Any) -> bool:
    layers = DynamicCache(config=model.config).layers
    return model.device.type == "cpu" and all(type(layer) is DynamicLayer for layer in layers)


def speed_up(trainer: Any) -> None:
    """For an `SFTTrainer` or a `GRPOTrainer`. It overrides the method that runs a batch, and sets `rollout_func`."""
    if trainer.args.gradient_checkpointing or trainer.accelerator.num_processes > 1:
        raise ValueError("speed_up needs one process and no gradient checkpointing, which drops the cache")
    if not applies_to(trainer.model) or trainer.aux_loss_enabled:
        return
    grpo = hasattr(trainer, "rollout_func")
    name = "_get_per_token_logps_and_entropies" if grpo else "compute_loss"
    stock, backbone = getattr(trainer, name), trainer.model.get_base_model().base_model

    def sharing(*args: Any, **kwargs: Any) -> Any:
        with _replaced(
            {backbone: partial(_forward, backbone.forward)} | {m: partial(_lora, m) for m in _loras(backbone)}
        ):
            return stock(*args, **kwargs)

    _reuse_freed_memory()
    setattr(trainer, name, sharing)
    if grpo:
        trainer.rollout_func = _rollout


def _reuse_freed_memory() -> None:
    """glibc hands every large tensor back to the system, which must then zero it again. Have this process keep them."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_max = -1, -4  # from malloc.h
        ctypes.CDLL(None).mallopt(trim_threshold, -1)
        ctypes.CDLL(None).mallopt(mmap_max, 0)


@contextmanager
def _replaced(forwards: dict[Any, Any]) -> Iterator[None]:
    for module, forward in forwards.items():
        module.forward = forward
    try:
        with patch.dict(ALL_ATTENTION_FUNCTIONS._local_mapping, sdpa=_attend):
            yield
    finally:
        for module in forwards:
            del module.forward


def _loras(model: Any) -> list[Any]:
    """The plain LoRA layers that are in use."""
    layers = (m for m in model.modules() if type(m) is LoraLinear and type(m.base_layer) is torch.nn.Linear)
    return [m for m in layers if not m.lora_variant and not m.disable_adapters and len(m.active_adapters) == 1]


def _lora(layer: Any, inputs: Any) -> Any:
    """LoRA's second product is added in place, which spares two passes over the output."""
    name, rows = layer.active_adapters[0], inputs.reshape(-1, inputs.size(-1))
    down, up = (half[name].weight.T.to(rows.dtype) for half in (layer.lora_A, layer.lora_B))
    outputs = layer.base_layer(rows).addmm_(layer.lora_dropout[name](rows) @ down, up, alpha=layer.scaling[name])
    return outputs.view(*inputs.shape[:-1], -1)


def _shared(forward: Callable[..., Any], rows: Sequence[Row], before: Sequence[Any] = ()) -> Iterator[tuple[Row, Any]]:
    """Each distinct row with the outputs of its stretches, in order. `before` covers what all these rows begin with."""
    start = sum(output.last_hidden_state.size(1) for output in before)
    end = next((at for at, column in enumerate(zip(*rows, strict=False)) if len(set(column)) > 1), min(map(len, rows)))
    if end - start >= WORTH_A_PASS or (end > start and any(len(row) == end for row in rows)):
        cache = copy(before[-1].past_key_values) if before else None
        if cache is not None:
            cache.layers = [copy(layer) for layer in cache.layers]  # the tensors stay shared, and gradients flow back
        before = [*before, forward(torch.tensor([rows[0][start:end]]), past_key_values=cache, use_cache=True)]
    for head in dict.fromkeys(row[: end + 1] for row in rows):
        if len(head) == end:
            yield head, before
        else:
            yield from _shared(forward, [row for row in rows if row[: end + 1] == head], before)


def _forward(stock: Callable[..., Any], input_ids: Any, attention_mask: Any, **_: Any) -> Any:
    real = attention_mask.bool()
    rows = [tuple(ids[mask].tolist()) for ids, mask in zip(input_ids, real, strict=True)]
    outputs = dict(_shared(stock, rows))
    states = torch.cat([output.last_hidden_state[0] for row in rows for output in outputs[row]])
    padded = states.new_zeros(*real.shape, states.size(-1)).masked_scatter(real[..., None], states)
    return type(outputs[rows[0]][0])(last_hidden_state=padded)


class _RoomyLayer(DynamicLayer):  # type: ignore[misc]
    """A layer of the cache that is allocated once. The stock one is copied whole for every new token."""

    def __init__(self, rows: Sequence[Any], room: int) -> None:
        super().__init__()
        self.__dict__.update(vars(rows[0]))
        self.end = max(row.get_seq_length() for row in rows)
        self.buffers = [
            torch.cat([torch.nn.functional.pad(one, (0, 0, self.end - one.size(-2), room)) for one in states])
            for states in ([row.keys for row in rows], [row.values for row in rows])
        ]

    def get_seq_length(self) -> int:
        return int(self.end)

    def update(self, keys: Any, values: Any, *_: Any, **__: Any) -> tuple[Any, ...]:
        start, self.end = self.end, self.end + keys.size(-2)
        for buffer, states in zip(self.buffers, (keys, values), strict=True):
            buffer[: len(states), :, start : self.end] = states
        return tuple(buffer[: len(keys), :, : self.end] for buffer in self.buffers)


def _linear(weight: Any, bias: Any) -> Callable[[Any], Any]:
    """With few rows, most of a product's time goes to rearranging the weight. On x86, oneDNN can do that once."""
    onednn, able = torch.ops.mkldnn, ("AVX2", "AVX512") if weight.dtype == torch.float32 else ("AVX512",)
    if not torch.backends.mkldnn.is_available() or torch.backends.cpu.get_cpu_capability() not in able:
        return partial(torch.nn.functional.linear, weight=weight, bias=bias)
    packed = onednn._reorder_linear_weight(weight, 16)
    return lambda inputs: onednn._linear_pointwise(inputs, packed, bias, "none", [], "")


def _merged(model: Any) -> dict[Any, Any]:
    """One product for each LoRA layer, not three. On copies: merging in place would build up rounding errors."""
    forwards = {}
    for layer in _loras(model):
        weight = layer.weight + layer.get_delta_weight(model.active_adapter)
        forwards[layer] = _linear(weight.to(layer.weight.dtype), layer.bias)
    if type(head := model.get_output_embeddings()) is torch.nn.Linear:
        forwards[head] = _linear(head.weight, head.bias)
    return forwards


def _attend(layer: Any, query: Any, key: Any, value: Any, attention_mask: Any, **options: Any) -> tuple[Any, None]:
    """Heads that share their keys are asked together. For a short stretch, plain products beat the fused kernel."""
    (rows, heads, new, width), seen = query.shape, key.size(-2)
    if new * seen > MOST_SCORES or options.get("dropout") or options.get("scaling") is None:
        return sdpa_attention_forward(layer, query, key, value, attention_mask, **options)[0], None
    together = (query * options["scaling"]).reshape(*key.shape[:2], -1, width)
    if new == 1:
        output = torch.nn.functional.scaled_dot_product_attention(together, key, value, attention_mask, scale=1)
        return output.reshape(rows, 1, heads, -1), None
    allowed = torch.ones(new, seen, dtype=torch.bool).tril(seen - new) if attention_mask is None else attention_mask
    scores = (together @ key.mT).view(rows, heads, new, seen) + torch.where(allowed, 0, -torch.inf).to(key.dtype)
    output = scores.softmax(-1).view(*key.shape[:2], -1, seen) @ value
    return output.view(rows, heads, new, -1).transpose(1, 2).contiguous(), None


def _decode(model: Any, input_ids: Any, logits_processor: Any, stopping_criteria: Any, **given: Any) -> list[list[int]]:
    """The loop of `generate`, without the rows that have ended."""
    ids, mask, cache = input_ids, given["attention_mask"], given["past_key_values"]
    owners, completions = torch.arange(len(ids)), {}
    while len(ids):
        positions = mask.sum(1, keepdim=True) - 1
        output = model(ids[:, -1:], attention_mask=mask, position_ids=positions, past_key_values=cache, use_cache=True)
        scores = logits_processor(ids, output.logits[:, -1].float())
        tokens = scores.softmax(-1).multinomial(1) if given["generation_config"].do_sample else scores.argmax(-1, True)
        ids, mask = torch.cat([ids, tokens], 1), torch.cat([mask, torch.ones_like(tokens)], 1)
        for row in reversed(stopping_criteria(ids, scores).nonzero().flatten().tolist()):
            completions[int(owners[row])] = ids[row, input_ids.size(1) :].tolist()
            for rows in (ids, mask, owners, *(buffer for layer in cache.layers for buffer in layer.buffers)):
                rows[row] = rows[len(ids) - 1]  # the last live row takes its place, so nothing else is copied
            ids, mask = ids[:-1], mask[:-1]
    return [completions[row] for row in sorted(completions)]


def complete(model: Any, tokenizer: Any, prompts: Sequence[list[int]], **options: Any) -> list[list[int]]:
    """The new tokens of `model.generate(**options)`, for each prompt up to its end."""
    _reuse_freed_memory()
    ids, mask = left_padded(tokenizer, prompts)
    rows = [tuple(prompt[:-1]) for prompt in prompts]  # the last token starts the loop
    room = options.get("generation_config", model.generation_config).max_new_tokens
    with torch.no_grad(), _replaced(_merged(model)):
        backbone = model.get_base_model().base_model
        caches = {row: outputs[-1].past_key_values.layers for row, outputs in _shared(backbone, rows)}
        cache = DynamicCache(config=model.config)
        layers = zip(*(caches[row] for row in rows), strict=True)
        cache.layers = [_RoomyLayer(layer, options.get("max_new_tokens", room)) for layer in layers]
        del caches, layers
        given = {"input_ids": ids, "attention_mask": mask, "past_key_values": cache}
        return list(model.generate(**given, **options, custom_generate=_decode))


def _rollout(prompts: list[Any], trainer: Any) -> dict[str, Any]:
    tokenizer, config = trainer.processing_class, copy(trainer.generation_config)
    config.use_cache = True
    encoded = [prompt_ids(tokenizer, prompt) for prompt in prompts]
    completions = complete(trainer.model, tokenizer, encoded, generation_config=config)
    return {"prompt_ids": encoded, "completion_ids": completions, "logprobs": None}
