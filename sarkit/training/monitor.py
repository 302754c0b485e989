"""Warn of the three ways in which GRPO stops learning without failing."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any

from sarkit.evaluation.metrics import BinaryEval

WINDOW = 4  # steps
TIED, CLIPPED = 0.75, 0.25
LEARNT = 0.8  # above this reward, groups tie because their samples are right


def warning_signs(
    metrics: Sequence[Mapping[str, Any]], samples: Sequence[Mapping[str, Any]], whole_drafts: bool = True
) -> Iterator[tuple[str, str]]:
    """The kind and text of each warning that the last few steps call for. A loss near 0 is normal, and is none."""
    steps = [row for row in metrics if "reward" in row][-WINDOW:]
    if not steps:
        return
    if whole_drafts and (clipped := fmean(row.get("completions/clipped_ratio", 0) for row in steps)) > CLIPPED:
        remedy = "raise max_completion_tokens, or sft_steps if they ramble"
        yield "clipped", f"{clipped:.0%} of completions hit the limit; {remedy}"
    if len(steps) < WINDOW:
        return
    tied = fmean(row.get("frac_reward_zero_std", 0) for row in steps)
    if tied >= TIED and fmean(row.get("rewards/score", row["reward"]) for row in steps) < LEARNT:
        remedy = "raise sft_steps or temperature" if whole_drafts else "lower verdict_learning_rate"
        yield "tied", f"{tied:.0%} of groups tie, and a tied group teaches nothing; {remedy}"
    recent = [sample for sample in samples if sample["step"] >= steps[0]["step"]]
    for decision, words in (("file", "File SAR"), ("clear", "No SAR")):
        if any(s["wanted"] == decision for s in recent) and not any(s["decision"] == decision for s in recent):
            remedy = "raise sft_steps, or lower the learning rate"
            yield decision, f'no sample has said "{words}" for {WINDOW} steps, though cases called for it; {remedy}'


def collapse(decisions: BinaryEval, undecided: int = 0) -> str:
    """A warning if held-out drafts all decide alike. Greedy decoding can do so while samples still hold both."""
    filed, cleared = decisions.tp + decisions.fp, decisions.fn + decisions.tn
    if undecided > filed + cleared:
        return f"WARNING: {undecided} of {undecided + filed + cleared} held-out drafts state no decision."
    if (filed and cleared) or not (decisions.fp or decisions.fn):
        return ""
    customers = "every held-out customer that it decides on" if undecided else "every held-out customer"
    return f"WARNING: this model {'reports' if filed else 'clears'} {customers}, whatever their ledger says."
