"""Generation on a CPU. Samples that are the same so far share one row of the batch, and rows that end leave it.

LoRA is merged, and the key-value cache has room for every token from the start.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import torch
from torch.nn.functional import scaled_dot_product_attention
from transformers.cache_utils import DynamicCache, DynamicLayer

from sarkit.training.data import left_padded
from sarkit.training.sharing import Row, Tree, attending, plain_loras, replaced

PROMPTS_A_PASS = 8  # more would not stay in the processor's cache


class Completions(NamedTuple):
    tokens: list[list[int]]
    entropy: float  # the mean, over sampled tokens; 0 when decoding greedily


def complete(model: Any, tokenizer: Any, prompts: Sequence[list[int]], **options: Any) -> Completions:
    """The new tokens of `model.generate(**options)`, for each prompt up to its end."""
    owners: dict[Row, list[int]] = {}
    for index, prompt in enumerate(prompts):
        owners.setdefault(tuple(prompt), []).append(index)
    ids, mask = left_padded(tokenizer, [list(prompt) for prompt in owners])
    room = options.get("max_new_tokens") or options["generation_config"].max_new_tokens
    with torch.no_grad(), replaced(_merged(model)):
        beginnings = [prompt[:-1] for prompt in owners]  # the last token starts the loop
        cache = _filled_cache(model, beginnings, room)
        loop = _Loop(list(owners.values()))
        with attending(_attend):
            model.generate(input_ids=ids, attention_mask=mask, past_key_values=cache, custom_generate=loop, **options)
    return loop.completions()


class _RoomyLayer(DynamicLayer):  # type: ignore[misc]
    """A layer of the cache with room for all tokens. The stock one is copied whole for every new token."""

    def __init__(self, like: Any, rows: int, end: int, room: int) -> None:
        super().__init__()
        self.lazy_initialization(like.keys, like.values)
        self.end = end
        self.buffers = [s.new_empty(rows, s.size(1), end + room, s.size(3)) for s in (like.keys, like.values)]

    def fill(self, row: int, source: Any, places: Any) -> None:
        padding = self.end - len(places)
        for buffer, states in zip(self.buffers, (source.keys, source.values), strict=True):
            buffer[row, :, :padding] = 0
            buffer[row, :, padding : self.end] = states[0, :, places]

    def copy_row(self, source: int, target: int) -> None:
        if target == len(self.buffers[0]):  # most samples never part, so rows are added only as they do
            self.buffers = [torch.cat([buffer, buffer]) for buffer in self.buffers]
        for buffer in self.buffers:
            buffer[target, :, : self.end] = buffer[source, :, : self.end]

    def get_seq_length(self) -> int:
        return self.end

    def update(self, keys: Any, values: Any, *_: Any, **__: Any) -> tuple[Any, ...]:
        start, self.end = self.end, self.end + keys.size(-2)
        for buffer, states in zip(self.buffers, (keys, values), strict=True):
            buffer[: len(states), :, start : self.end] = states
        return tuple(buffer[: len(keys), :, : self.end] for buffer in self.buffers)


def _filled_cache(model: Any, prompts: Sequence[Row], room: int) -> Any:
    cache, layers = DynamicCache(config=model.config), list[_RoomyLayer]()
    numbered = iter(enumerate(prompts))
    while some := dict(islice(numbered, PROMPTS_A_PASS)):
        tree = Tree(list(some.values()))
        computed = tree.run(model.get_base_model().base_model, use_cache=True).past_key_values.layers
        layers = layers or [_RoomyLayer(layer, len(prompts), max(map(len, prompts)), room) for layer in computed]
        for row, prompt in some.items():
            places = torch.tensor(tree.places(prompt))
            for layer, source in zip(layers, computed, strict=True):
                layer.fill(row, source, places)
    cache.layers = layers
    return cache


class _Branch(NamedTuple):
    parent: int  # its row in the batch so far
    token: int
    owners: list[int]  # the samples that took this token


class _Loop:
    """The loop of `generate`. `owners` lists, for each row of the batch, the samples that it stands for."""

    def __init__(self, owners: list[list[int]]) -> None:
        self.owners = owners
        self.ended: dict[int, list[int]] = {}
        self.entropy = 0.0

    def completions(self) -> Completions:
        tokens = [list(self.ended[sample]) for sample in sorted(self.ended)]
        return Completions(tokens, self.entropy / sum(map(len, tokens)))

    def __call__(self, model: Any, input_ids: Any, logits_processor: Any, stopping_criteria: Any, **given: Any) -> None:
        ids, mask, cache = input_ids, given["attention_mask"], given["past_key_values"]
        while len(ids):
            positions = mask.sum(1, keepdim=True) - 1
            step = {"attention_mask": mask, "position_ids": positions, "past_key_values": cache, "use_cache": True}
            scores = logits_processor(ids, model(ids[:, -1:], **step).logits[:, -1].float())
            branches = self._branches(scores, given["generation_config"].do_sample)
            live = []
            longer = _extended(ids, branches)
            for branch, row, done in zip(branches, longer, stopping_criteria(longer, None).tolist(), strict=True):
                if done:
                    self.ended.update(dict.fromkeys(branch.owners, row[input_ids.size(1) :].tolist()))
                else:
                    live.append(branch)
            live = _seated(live, cache)
            ids, self.owners = _extended(ids, live), [branch.owners for branch in live]
            mask = torch.nn.functional.pad(mask[[branch.parent for branch in live]], (0, 1), value=1)

    def _branches(self, scores: Any, sample: bool) -> list[_Branch]:
        if not sample:
            return [_Branch(row, token, self.owners[row]) for row, token in enumerate(scores.argmax(-1).tolist())]
        branches: dict[tuple[int, int], list[int]] = {}
        for row, (chances, owners) in enumerate(zip(scores.softmax(-1), self.owners, strict=True)):
            self.entropy += len(owners) * torch.special.entr(chances).sum().item()
            for owner, token in zip(owners, chances.multinomial(len(owners), replacement=True).tolist(), strict=True):
                branches.setdefault((row, token), []).append(owner)
        return [_Branch(row, token, owners) for (row, token), owners in branches.items()]


def _extended(ids: Any, branches: list[_Branch]) -> Any:
    tokens = torch.tensor([branch.token for branch in branches], dtype=ids.dtype)
    return torch.cat([ids[[branch.parent for branch in branches]], tokens[:, None]], dim=1)


def _seated(branches: list[_Branch], cache: Any) -> list[_Branch]:
    """The branches in the order of the cache's rows. One branch of each row stays in place, and others are copied."""
    staying = {branch.parent: branch for branch in branches if branch.parent < len(branches)}
    moving = [branch for branch in branches if staying.get(branch.parent) is not branch]
    free = [row for row in range(len(branches)) if row not in staying]
    for row, branch in zip(free, moving, strict=True):
        staying[row] = branch
        for layer in cache.layers:
            layer.copy_row(branch.parent, row)
    return [staying[row] for row in range(len(branches))]


def _attend(_: Any, query: Any, key: Any, value: Any, attention_mask: Any, **options: Any) -> tuple[Any, None]:
    """For one new token. Heads that share their keys are asked together, so that the keys are read once."""
    rows, heads, _, width = query.shape
    together = query.reshape(rows, key.size(1), -1, width)
    output = scaled_dot_product_attention(together, key, value, attention_mask, scale=options.get("scaling"))
    return output.reshape(rows, 1, heads, -1), None


def _merged(model: Any) -> dict[Any, Any]:
    """One product for each LoRA layer, not three. On copies: merging in place would build up rounding errors."""
    forwards = {}
    for layer in plain_loras(model):
        name = layer.active_adapters[0]
        up, down = layer.lora_B[name].weight, layer.lora_A[name].weight
        weight = torch.addmm(layer.weight.to(up.dtype), up, down, alpha=layer.scaling[name])
        forwards[layer] = _linear(weight.to(layer.weight.dtype), layer.bias)
    if type(head := model.get_output_embeddings()) is torch.nn.Linear:
        forwards[head] = _linear(head.weight, head.bias)
    return forwards


def _linear(weight: Any, bias: Any) -> Callable[[Any], Any]:
    """With few rows, most of a product's time goes to rearranging the weight. On x86, oneDNN can do that once."""
    onednn, able = torch.ops.mkldnn, ("AVX2", "AVX512") if weight.dtype == torch.float32 else ("AVX512",)
    if not torch.backends.mkldnn.is_available() or torch.backends.cpu.get_cpu_capability() not in able:
        return partial(torch.nn.functional.linear, weight=weight, bias=bias)
    packed = onednn._reorder_linear_weight(weight, 16)
    return lambda inputs: onednn._linear_pointwise(inputs, packed, bias, "none", [], "")
