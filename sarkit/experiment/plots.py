"""What each rubric teaches, in one picture."""

from statistics import fmean
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from sarkit.experiment.plan import HACKING
from sarkit.experiment.results import Results
from sarkit.sandbox.plots import smoothed

COLOURS = dict(zip(HACKING, ("tab:gray", "tab:red", "tab:blue"), strict=True))
TRAINED_ON = {"basic": "GRPO on basic", "strict": "GRPO on strict"}


def hacking_plot(results: Results) -> Figure:
    """Right decisions while the sandbox's policy and the language model train, and the latter's test figures."""
    figure = Figure(figsize=(12, 3.5), layout="constrained")
    in_sandbox, in_model, bars = figure.subplots(1, 3, width_ratios=(1, 1, 1.4), sharey=True)
    for rubric, name in TRAINED_ON.items():
        _curve(in_sandbox, results.sandbox.get(rubric, []), COLOURS[name])
        _curve(in_model, [step["right"] for step in results.runs[HACKING[name].run]["steps"]], COLOURS[name])
    in_sandbox.set(title="Sandbox policy", xlabel="GRPO step", ylabel="right decisions in training", ylim=(0, 1.1))
    in_model.set(title="Language model", xlabel="GRPO step")
    for offset, (name, weights) in enumerate(HACKING.items()):
        basic, strict = (results.evaluation(weights, rubric=rubric) for rubric in TRAINED_ON)
        cleared, caught = (
            fmean(s.right for s in strict.scored if s.case.label().suspicious == label) for label in (False, True)
        )
        heights = [basic.reward.mean, strict.reward.mean, cleared, caught]
        drawn = bars.bar(np.arange(4) + (offset - 1) * 0.28, heights, 0.28, color=COLOURS[name], label=name)
        bars.bar_label(drawn, fmt="%.2f", fontsize=8)
    labels = ["basic\nreward", "strict\nreward", "innocent\ncleared", "suspicious\nfiled"]
    bars.set(title=f"Language model on {len(strict.scored)} test cases", xticks=range(4), xticklabels=labels)
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    return figure


def _curve(axis: Any, values: list[float], colour: str) -> None:
    steps = range(1, len(values) + 1)
    axis.plot(steps, values, ".", color=colour, alpha=0.25)
    axis.plot(steps, smoothed(values), color=colour)
