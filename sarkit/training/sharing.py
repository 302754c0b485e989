"""One pass over a batch in which rows that begin alike compute their beginning once, and padding is not computed.

All prompts share their instructions, and a group's samples share their prompt and often much of their text. So the
rows form a tree. Its stretches are laid end to end for the matrix products, and each attends only to its own path.

    rows  ABCD, ABCE, AF    ->    stretches  A, BC, D, E, F
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import groupby
from os.path import commonprefix
from typing import Any, NamedTuple
from unittest.mock import patch

import torch
from peft.tuners.lora import Linear as LoraLinear
from torch.nn.functional import scaled_dot_product_attention
from transformers.modeling_utils import ALL_ATTENTION_FUNCTIONS

Row = tuple[int, ...]


class Stretch(NamedTuple):
    tokens: Row
    position: int  # of its first token, in the rows that hold it
    place: int  # of its first token, among all stretches laid end to end
    path: list[int]  # the stretches from the root to this one


class Tree:
    def __init__(self, rows: Sequence[Row]) -> None:
        self.stretches: list[Stretch] = []
        self.size = 0
        self._paths: dict[Row, list[int]] = {}
        self._grow(sorted(set(rows)), 0, [])

    def _grow(self, rows: list[Row], start: int, path: list[int]) -> None:
        end = len(commonprefix(rows))  # noqa: RUF071, RUF100
        if end > start:
            path = [*path, len(self.stretches)]
            self.stretches.append(Stretch(rows[0][start:end], start, self.size, path))
            self.size += end - start
        for following, branch in groupby(rows, lambda row: row[end : end + 1]):
            if following:
                self._grow(list(branch), end, path)
            else:
                self._paths[next(branch)] = path

    def places(self, row: Row) -> list[int]:
        """Where each token of a row lies in the output of `run`."""
        stretches = [self.stretches[index] for index in self._paths[row]]
        return [stretch.place + n for stretch in stretches for n in range(len(stretch.tokens))]

    def run(self, forward: Callable[..., Any], use_cache: bool = False) -> Any:
        """A backbone's output, as for one long row."""
        tokens = [token for stretch in self.stretches for token in stretch.tokens]
        positions = [stretch.position + n for stretch in self.stretches for n in range(len(stretch.tokens))]
        unused = torch.zeros(1, 1, 1, 1)  # given a mask of four dimensions, transformers builds none
        masks = [_causal_mask(stretch) for stretch in self.stretches]
        with attending(partial(self._attend, masks)):
            return forward(
                torch.tensor([tokens]),
                position_ids=torch.tensor([positions]),
                attention_mask=unused,
                use_cache=use_cache,
            )

    def _attend(self, masks: list[Any], _: Any, query: Any, key: Any, value: Any, __: Any, **options: Any) -> Any:
        lengths = [len(stretch.tokens) for stretch in self.stretches]
        queries, keys, values = (states.split(lengths, dim=2) for states in (query, key, value))
        outputs = [
            _attention(
                own,
                torch.cat([keys[index] for index in stretch.path], dim=2),
                torch.cat([values[index] for index in stretch.path], dim=2),
                mask.to(own.dtype),
                options.get("dropout", 0.0),
                options.get("scaling") or own.size(-1) ** -0.5,
            ).transpose(1, 2)
            for stretch, own, mask in zip(self.stretches, queries, masks, strict=True)
        ]
        return torch.cat(outputs, dim=1), None


def _attention(query: Any, key: Any, value: Any, mask: Any, dropout: float, scale: float) -> Any:
    """In bfloat16, two plain products take half the time of torch's own kernel."""
    if query.dtype != torch.bfloat16 or dropout:
        return scaled_dot_product_attention(query, key, value, mask, dropout, scale=scale, enable_gqa=True)
    grouped = query.reshape(key.size(1), -1, query.size(-1))
    scores = torch.baddbmm(mask.repeat(query.size(1) // key.size(1), 1), grouped, key[0].mT, alpha=scale)
    return (scores.softmax(-1) @ value[0]).view(*query.shape[:-1], -1)


def _causal_mask(stretch: Stretch) -> Any:
    length = len(stretch.tokens)
    return torch.full((length, stretch.position + length), -torch.inf).triu(stretch.position + 1)


def attending(attend: Callable[..., Any]) -> Any:
    """A context in which every layer attends with this function."""
    return patch.dict(ALL_ATTENTION_FUNCTIONS._local_mapping, sdpa=attend)


@contextmanager
def replaced(forwards: dict[Any, Any]) -> Iterator[None]:
    """Give modules other `forward` methods for a while."""
    with ExitStack() as stack:
        for module, forward in forwards.items():
            stack.enter_context(patch.object(module, "forward", forward))
        yield


def plain_loras(model: Any) -> list[Any]:
    """The plain LoRA layers that are in use."""
    layers = (m for m in model.modules() if type(m) is LoraLinear and type(m.base_layer) is torch.nn.Linear)
    return [m for m in layers if not m.lora_variant and not m.disable_adapters and len(m.active_adapters) == 1]


def sharing(backbone: Any) -> Any:
    """A context in which the backbone takes a padded batch as a tree."""
    return replaced({backbone: partial(_forward, backbone.forward), **_loras(backbone)})


def _forward(stock: Callable[..., Any], input_ids: Any, attention_mask: Any, **_: Any) -> Any:
    tree, places = _planted(input_ids, attention_mask.bool())
    output = tree.run(stock)
    return type(output)(last_hidden_state=torch.nn.functional.embedding(places, output.last_hidden_state[0]))


def log_chances(model: Any, input_ids: Any, attention_mask: Any, count: int, temperature: float) -> Any:
    """Of each row's last `count` tokens. The vocabulary is scored once for what rows share, too."""
    tree, places = _planted(input_ids, attention_mask.bool())
    before, index = places[:, -count - 1 : -1].unique(return_inverse=True)
    with replaced(_loras(model)):
        logits = tree.run(partial(model, logits_to_keep=before)).logits.squeeze(0).float()
    return (logits / temperature).log_softmax(-1)[index, input_ids[:, -count:]]


def _planted(input_ids: Any, real: Any) -> tuple[Tree, Any]:
    rows = [tuple(ids[mask].tolist()) for ids, mask in zip(input_ids, real, strict=True)]
    tree, places = Tree(rows), torch.zeros_like(input_ids)  # padding gets the first token's state, which nothing reads
    places[real] = torch.tensor([place for row in rows for place in tree.places(row)])
    return tree, places


def _loras(model: Any) -> dict[Any, Any]:
    return {layer: partial(_lora, layer) for layer in plain_loras(model)}


def _lora(layer: Any, inputs: Any) -> Any:
    """LoRA's second product is added in place, which spares two passes over the output."""
    name, rows = layer.active_adapters[0], inputs.reshape(-1, inputs.size(-1))
    down, up = (half[name].weight.T.to(rows.dtype) for half in (layer.lora_A, layer.lora_B))
    outputs = layer.base_layer(rows).addmm_(layer.lora_dropout[name](rows) @ down, up, alpha=layer.scaling[name])
    return outputs.view(*inputs.shape[:-1], -1)
