"""Generation on a CPU. Samples that are the same so far share one row of the batch, and rows that end leave it.

LoRA is merged. The key-value cache has three parts, so that what rows share is kept and read once: the beginning of
all prompts, the rest of each prompt, and each row's own tokens.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from os.path import commonprefix
from typing import Any, NamedTuple

import torch
from transformers.cache_utils import DynamicCache, DynamicLayer

from sarkit.training.data import left_padded
from sarkit.training.sharing import Row, Tree, attending, plain_loras, replaced

PROMPTS_A_PASS = 8  # more would not stay in the processor's cache


class Completions(NamedTuple):
    tokens: list[list[int]]
    entropy: float  # the mean, over sampled tokens; 0 when decoding greedily


def complete(
    model: Any, tokenizer: Any, prompts: Sequence[list[int]], halved: bool = False, **options: Any
) -> Completions:
    """The new tokens of `model.generate(**options)`, for each prompt up to its end. `halved` reads float16."""
    owners: dict[Row, list[int]] = {}
    for index, prompt in enumerate(prompts):
        owners.setdefault(tuple(prompt), []).append(index)
    ids, mask = left_padded(tokenizer, [list(prompt) for prompt in owners])
    room = options.get("max_new_tokens") or options["generation_config"].max_new_tokens
    with torch.no_grad(), replaced(_merged(model, halved)):
        beginnings = [prompt[:-1] for prompt in owners]  # the last token starts the loop
        cache = _Cache(model, beginnings, room)
        loop = _Loop(list(owners.values()), cache)
        with attending(cache.attend):
            model.generate(input_ids=ids, attention_mask=mask, custom_generate=loop, **options)
    tokens = [list(loop.ended[sample]) for sample in range(len(prompts))]
    return Completions(tokens, loop.entropy / sum(map(len, tokens)))


class _Layer(DynamicLayer):  # type: ignore[misc]
    """Keys and values, in float32, in which attention is faster. The stock layer is copied whole for every token."""

    def __init__(self, source: Any, common: int, prompts: int, longest: int, room: int) -> None:
        super().__init__()
        self.lazy_initialization(source.keys, source.values)
        states, self.end = (source.keys.float(), source.values.float()), 0
        self.common = [s[:, :, :common].contiguous() for s in states]
        self.prompts = [s.new_zeros(prompts, s.size(1), longest, s.size(3)) for s in states]
        self.own = [s.new_empty(prompts, s.size(1), room, s.size(3)) for s in states]

    def fill(self, prompt: int, source: Any, places: Any) -> None:
        for buffer, states in zip(self.prompts, (source.keys, source.values), strict=True):
            buffer[prompt, :, : len(places)] = states[0, :, places]

    def copy_row(self, source: int, target: int) -> None:
        if target == len(self.own[0]):  # most samples never part, so rows are added only as they do
            self.own = [torch.cat([buffer, buffer]) for buffer in self.own]
        for buffer in self.own:
            buffer[target, :, : self.end] = buffer[source, :, : self.end]

    def get_seq_length(self) -> int:
        return self.end

    def update(self, keys: Any, values: Any, *_: Any, **__: Any) -> tuple[Any, ...]:
        self.end += 1
        for buffer, states in zip(self.own, (keys, values), strict=True):
            buffer[: len(states), :, self.end - 1 : self.end] = states
        return tuple(buffer[: len(keys), :, : self.end] for buffer in self.own)


class _Cache(DynamicCache):  # type: ignore[misc]
    def __init__(self, model: Any, prompts: Sequence[Row], room: int) -> None:
        super().__init__(config=model.config)
        self.common = len(commonprefix([prompt[:-1] for prompt in prompts]))  # noqa: RUF071, RUF100
        self.lengths = torch.tensor([len(prompt) for prompt in prompts])
        longest, numbered = max(map(len, prompts)) - self.common, iter(enumerate(prompts))
        self.layers: list[_Layer] = []
        while some := dict(islice(numbered, PROMPTS_A_PASS)):
            tree = Tree(list(some.values()))
            computed = tree.run(model.get_base_model().base_model, use_cache=True).past_key_values.layers
            self.layers = self.layers or [_Layer(c, self.common, len(prompts), longest, room) for c in computed]
            for index, prompt in some.items():
                places = torch.tensor(tree.places(prompt)[self.common :])
                for layer, source in zip(self.layers, computed, strict=True):
                    layer.fill(index, source, places)
        padding = torch.arange(longest) >= self.lengths[:, None, None, None] - self.common
        self.mask = torch.zeros(padding.shape).masked_fill(padding, -torch.inf)
        self.seat(list(range(len(prompts))))

    def seat(self, prompts: list[int]) -> None:
        """Say which prompt each row of the batch goes on from. A row's seat is its place among that prompt's rows."""
        self.prompt_of = torch.tensor(prompts)
        self.seats = torch.tensor([prompts[:row].count(prompt) for row, prompt in enumerate(prompts)])
        self.width = max(map(prompts.count, prompts), default=0)

    def attend(self, module: Any, query: Any, key: Any, value: Any, _: Any, **options: Any) -> tuple[Any, None]:
        """For one new token: to each part alone, and then each part's share of the whole."""
        layer, (rows, heads, _, size), groups = self.layers[module.layer_idx], query.shape, key.size(1)
        attend = partial(torch.ops.aten._scaled_dot_product_flash_attention_for_cpu, scale=options.get("scaling"))
        asked = query.float().reshape(rows, groups, -1, size)  # heads that share their keys ask together
        seated = asked.new_zeros(len(self.mask), groups, self.width, heads // groups, size)
        seated[self.prompt_of, :, self.seats] = asked
        of_prompts = attend(seated.flatten(2, 3), *layer.prompts, attn_mask=self.mask)
        parts = [attend(asked, key, value)]
        parts.append([part.unflatten(2, (self.width, -1))[self.prompt_of, :, self.seats] for part in of_prompts])
        if self.common:
            of_all = attend(asked.transpose(0, 1).reshape(1, groups, -1, size), *layer.common)
            parts.append([part[0].unflatten(1, (rows, -1)).transpose(0, 1) for part in of_all])
        outputs, weights = map(torch.stack, zip(*parts, strict=True))
        return (outputs * weights.softmax(0)[..., None]).sum(0).reshape(rows, 1, heads, -1).to(query.dtype), None


class _Branch(NamedTuple):
    parent: int  # its row in the batch so far
    token: int
    owners: list[int]  # the samples that took this token


class _Loop:
    """The loop of `generate`. `owners` lists, for each row of the batch, the samples that it stands for."""

    def __init__(self, owners: list[list[int]], cache: _Cache) -> None:
        self.owners, self.cache = owners, cache
        self.ended: dict[int, list[int]] = {}
        self.entropy = 0.0

    def __call__(self, model: Any, input_ids: Any, logits_processor: Any, stopping_criteria: Any, **given: Any) -> None:
        ids, cache, unused = input_ids, self.cache, torch.zeros(1, 1, 1, 1)
        while len(ids):
            positions = cache.lengths[cache.prompt_of, None] + cache.get_seq_length()
            step = {"attention_mask": unused, "position_ids": positions, "past_key_values": cache, "use_cache": True}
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
            cache.seat([int(cache.prompt_of[branch.parent]) for branch in live])

    def _branches(self, scores: Any, sample: bool) -> list[_Branch]:
        if not sample:
            return [_Branch(row, token, self.owners[row]) for row, token in enumerate(scores.argmax(-1).tolist())]
        branches: dict[tuple[int, int], list[int]] = {}
        for row, (chances, owners) in enumerate(zip(scores.softmax(-1), self.owners, strict=True)):
            self.entropy += len(owners) * torch.special.entr(chances).sum().item()
            below = chances.double().cumsum(0)  # ten times as fast as `multinomial`
            strata = (torch.randperm(len(owners)) + torch.rand(len(owners), dtype=below.dtype)) / len(owners)
            drawn = torch.searchsorted(below, strata * below[-1], right=True)  # a group's shares follow the chances
            for owner, token in zip(owners, drawn.tolist(), strict=True):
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


def _merged(model: Any, halved: bool) -> dict[Any, Any]:
    """One product for each LoRA layer, not three. On copies: merging in place would build up rounding errors."""
    forwards = {}
    for layer in plain_loras(model):
        name = layer.active_adapters[0]
        up, down = layer.lora_B[name].weight, layer.lora_A[name].weight
        weight = torch.addmm(layer.weight.to(up.dtype), up, down, alpha=layer.scaling[name])
        forwards[layer] = _linear(weight.to(layer.weight.dtype), layer.bias, halved)
    if type(head := model.get_output_embeddings()) is torch.nn.Linear:
        forwards[head] = _linear(head.weight, head.bias, halved)
    return forwards


def _linear(weight: Any, bias: Any, halved: bool) -> Callable[[Any], Any]:
    """With few rows, most of a product's time goes to rearranging the weight. On x86, oneDNN can do that once."""
    onednn, able = torch.ops.mkldnn, ("AVX2", "AVX512") if weight.dtype == torch.float32 else ("AVX512",)
    if not torch.backends.mkldnn.is_available() or torch.backends.cpu.get_cpu_capability() not in able:
        return partial(torch.nn.functional.linear, weight=weight, bias=bias)
    if halved and weight.dtype == torch.float32:  # the rest goes to reading it
        packed = torch.ops.quantized.linear_prepack_fp16(weight, bias)
        return lambda inputs: torch.ops.quantized.linear_dynamic_fp16(inputs, packed)
    packed = onednn._reorder_linear_weight(weight, 16)
    return lambda inputs: onednn._linear_pointwise(inputs, packed, bias, "none", [], "")
