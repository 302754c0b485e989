"""Batched, greedy generation."""

from collections.abc import Iterator, Sequence
from typing import Any

from reward.case import Assessment, Case
from reward.language import reading, table
from reward.rubric.exact import EXACT
from sarkit.datasets.prompts import Messages
from sarkit.datasets.worksheet import worksheet
from sarkit.training.data import left_padded, prompt_for, prompt_ids
from sarkit.training.profiles import Settings

BATCH_SIZE, FAST_BATCH_SIZE = 16, 50
FIRST_LINE_TOKENS = 20  # for any typology


def generate(
    model: Any,
    tokenizer: Any,
    prompts: Sequence[Messages],
    max_new_tokens: int,
    batch_size: int | None = None,
    fast_cpu: bool = True,
    temperature: float = 0,
    seed: int = 0,
    halved: bool = False,
) -> Iterator[str]:
    """One draft for each prompt, by greedy decoding unless a temperature is given. The model is left ready to train."""
    import torch

    from sarkit.training import decoding, speed

    fast = fast_cpu and hasattr(model, "peft_config") and speed.applies_to(model)
    size = batch_size or (FAST_BATCH_SIZE if fast else BATCH_SIZE)
    if fast:
        speed.reuse_freed_memory()
    options = {"max_new_tokens": max_new_tokens, "use_cache": True, "pad_token_id": tokenizer.pad_token_id}
    options["do_sample"] = bool(temperature)
    if temperature:
        torch.manual_seed(seed)
        options |= {"temperature": temperature, "top_k": 0, "top_p": 1.0}
    model.for_inference()
    try:
        for start in range(0, len(prompts), size):
            rows = [prompt_ids(tokenizer, prompt) for prompt in prompts[start : start + size]]
            if fast:
                completions = decoding.complete(model, tokenizer, rows, halved, **options).tokens
            else:
                ids, mask = (tensor.to(model.device) for tensor in left_padded(tokenizer, rows))
                completions = model.generate(input_ids=ids, attention_mask=mask, **options)[:, ids.size(1) :].tolist()
            yield from tokenizer.batch_decode(completions, skip_special_tokens=True)
    finally:
        model.for_training(use_gradient_checkpointing=model.device.type != "cpu")


def settled(model: Any, tokenizer: Any, cases: Sequence[Case], settings: Settings, size: int = 8) -> list[Messages]:
    """Prompts for cases with no finding. The model's first line becomes one, or the rest might argue against it."""
    asked = [prompt_for(case, settings, "triage") for case in cases]
    firsts = generate(model, tokenizer, asked, FIRST_LINE_TOKENS, size, settings.fast_cpu)
    found = (c.model_copy(update={"assessment": _finding(c, first)}) for c, first in zip(cases, firsts, strict=True))
    return [prompt_for(c, settings, "draft") if c.assessment else own for c, own in zip(found, asked, strict=True)]


def _finding(case: Case, first: str) -> Assessment | None:
    """Its evidence is the worksheet's group for that typology. A filing with no such group has no finding."""
    said = reading.Report(case, first.partition("\n")[0], EXACT, frozenset()).said
    decisions = {statement.form for statement in said.get("decision", ())}
    if decisions != {table.file} or "typology" not in said:
        return Assessment(typology=None) if decisions == {table.clear} else None
    kind, sheet = str(said["typology"][0].slots["of"]), worksheet(case)
    in_cash = tuple(column.just_under for column in sheet.columns)
    groups = (rows for title, rows in sheet.groups().items() if title.startswith(in_cash) == (kind == "structuring"))
    evidence = tuple(t.id for rows in groups for t in rows)
    return Assessment(typology=kind, evidence=evidence) if evidence else None
