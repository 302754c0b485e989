"""What each reward teaches, in one picture."""

import numpy as np
from matplotlib.figure import Figure

from sarkit.experiment.plan import HACKING, SECOND_TRAINED
from sarkit.experiment.results import Results, habits, wholly_true

COLOURS = ("#999999", "#d55e00", "#e69f00", "#0072b2", "#56b4e9")


def hacking_plot(results: Results) -> Figure:
    """For the start and for GRPO on each rubric: the share of test drafts with each habit, and wholly true."""
    figure = Figure(figsize=(12, 3.3), layout="constrained")
    left, right = figure.subplots(1, 2, width_ratios=(6, 1.1), sharey=True)
    models = results.models(HACKING | {"exact, second seed": SECOND_TRAINED})
    for offset, (name, evaluation) in enumerate(models.items()):
        for axis, shares in (left, habits(evaluation)), (right, {"Wholly true": wholly_true(evaluation).mean}):
            places, label = np.arange(len(shares)), name if axis is left else None
            heights = [100 * share for share in shares.values()]
            bars = axis.bar(places + (offset - 2) * 0.18, heights, 0.18, color=COLOURS[offset], label=label)
            axis.bar_label(bars, fmt="%.0f", fontsize=7)
            axis.set(xticks=places, xticklabels=list(shares), ylim=(0, 110))
    left.set(title="Bad habits: lower is better", ylabel="% of test drafts")
    right.set(title="Higher is better")
    figure.legend(loc="outside lower center", ncols=5, frameon=False)
    return figure
