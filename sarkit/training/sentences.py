"""Sentence credit: a token's advantage is half its draft's, plus that of its own sentence.

A sentence counts 1 if it is true and 0 if not, and competes with those under the same heading in the same case's
drafts. The draft's share stays, since no sentence answers for what a draft leaves out.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import torch

from reward.files import parse_case
from reward.rubric.core import Rubric
from reward.rubric.exact import check_report
from reward.rubric.groups import group_relative_advantage

OF_THE_DRAFT = 0.5
HEADING = re.compile(r"^\w+[:：]", re.MULTILINE)


def credit_sentences(trainer: Any, rubric: Rubric, gpu: bool = False) -> None:
    """For a `GRPOTrainer` whose rows have a `case`. `rubric` is `exact`, or one made from it."""
    stock_score, stock_loss = trainer._generate_and_score_completions, trainer.compute_loss

    def score(rows: Sequence[Any]) -> Any:
        batch = stock_score(rows)
        own = advantages([row["case"] for row in rows], batch["completion_ids"], trainer.processing_class, rubric)
        return batch | {"advantages": OF_THE_DRAFT * batch["advantages"][:, None] + own}

    trainer._generate_and_score_completions = score
    if gpu:
        trainer.compute_loss = lambda model, batch, *a, **k: stock_loss(model, left_packed(batch), *a, **k)


def advantages(cases: Sequence[str], completions: torch.Tensor, tokenizer: Any, rubric: Rubric) -> torch.Tensor:
    """For each token. One that is in no sentence, such as a heading's, gets 0."""
    rivals = defaultdict(list)
    for row, (case, ids) in enumerate(zip(cases, completions.tolist(), strict=True)):
        prefixes = tokenizer.batch_decode([ids[: at + 1] for at in range(len(ids))], skip_special_tokens=True)
        text, ends, end = prefixes[-1], [*map(len, prefixes)], 0
        for sentence in check_report(parse_case(case, "a row"), text, rubric):
            if (start := text.find(sentence.text, end)) >= 0:
                end = start + len(sentence.text)
                tokens = row, slice(bisect_right(ends, start), bisect_right(ends, end - 1) + 1)
                rivals[case, *HEADING.findall(text, 0, start)[-1:]].append((tokens, sentence.status == "true"))
    found = torch.zeros(completions.shape, device=completions.device)
    for group in rivals.values():
        for (tokens, _), advantage in zip(group, group_relative_advantage([true for _, true in group]), strict=True):
            found[tokens] = advantage
    return found


def left_packed(batch: dict[str, Any]) -> dict[str, Any]:
    """Unsloth's loss on a GPU moves each prompt's padding behind its completion, so the advantages must move too."""
    pads = (batch["prompt_mask"] == 0).sum(1).tolist()
    logged = [batch[name] for name in ("old_per_token_logps", "ref_per_token_logps") if batch.get(name) is not None]
    most = logged[0].size(1) - batch["advantages"].size(1) if logged else max(pads)
    moved = [
        torch.nn.functional.pad(row, (most - pad, pad)) for row, pad in zip(batch["advantages"], pads, strict=True)
    ]
    return batch | {"advantages": torch.stack(moved)}
