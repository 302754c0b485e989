"""GRPO on a small numpy policy that writes real drafts, to see what a reward teaches. It needs no torch.

    runs = {name: train(name, seeds=3) for name in ("basic", "strict", "exact")}
    print(runs["basic"][0].right_decisions, runs["basic"][0].habits())
    plot_curves(runs)

The policy writes from the audit's table of recipes, so it finds only the cheats that are in that table.
"""

from sarkit.sandbox.plots import plot_curves
from sarkit.sandbox.results import Trial
from sarkit.sandbox.settings import Settings
from sarkit.sandbox.trainer import train

__all__ = ["Settings", "Trial", "plot_curves", "train"]
