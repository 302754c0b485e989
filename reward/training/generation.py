"""Batched, greedy generation."""

from collections.abc import Iterator, Sequence
from typing import Any

from reward.datasets.prompts import Messages
from reward.training.data import prompt_ids

BATCH_SIZE = 16


def left_padded(tokenizer: Any, rows: Sequence[list[int]]) -> tuple[Any, Any]:
    batch = tokenizer.pad({"input_ids": list(rows)}, padding_side="left", return_tensors="pt")
    return batch["input_ids"], batch["attention_mask"]


def generate(
    model: Any, tokenizer: Any, prompts: Sequence[Messages], max_new_tokens: int, batch_size: int = BATCH_SIZE
) -> Iterator[str]:
    """One draft for each prompt, by greedy decoding. The model is left ready to train."""
    import torch

    model.for_inference()
    try:
        for start in range(0, len(prompts), batch_size):
            ids, mask = left_padded(
                tokenizer, [prompt_ids(tokenizer, prompt) for prompt in prompts[start : start + batch_size]]
            )
            with torch.no_grad():
                output = model.generate(
                    input_ids=ids.to(model.device),
                    attention_mask=mask.to(model.device),
                    max_new_tokens=max_new_tokens,
                    do_sample=False,
                    use_cache=True,
                    pad_token_id=tokenizer.pad_token_id,
                )
            yield from tokenizer.batch_decode(output[:, ids.size(1) :], skip_special_tokens=True)
    finally:
        model.for_training(use_gradient_checkpointing=model.device.type != "cpu")
