"""The curves of several runs, side by side."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from matplotlib.figure import Figure

from reward.case import InputError
from sarkit.sandbox.results import Trial

TITLES = {
    "reward": "Reward, by its own measure",
    "right_decisions": "Right decisions",
    "filed": "Share filed",
    "length": "Characters in a draft",
    "tied": "Tied groups",
    "kl": "KL from the untrained policy",
    "clipped": "Clipped tokens",
}
SHARES = ("right_decisions", "filed", "tied")
WINDOW = 10  # steps; each has only a few cases


def plot_curves(
    runs: Mapping[str, Sequence[Trial]], curves: Sequence[str] = ("reward", "right_decisions", "filed")
) -> Figure:
    """A panel for each curve, a colour for each name, and a line for each seed, so that one collapse stays in sight."""
    if not isinstance(runs, Mapping) or not runs:
        raise InputError('give each list of runs a name, as in plot_curves({"strict": train("strict")})')
    if not curves or not set(curves) <= TITLES.keys():
        raise InputError(f"curves is a list of some of {', '.join(TITLES)}; got {curves!r}")
    figure = Figure(figsize=(4 * len(curves), 3.5), layout="constrained")
    axes = figure.subplots(1, len(curves), squeeze=False)[0]
    for axis, curve in zip(axes, curves, strict=True):
        for colour, (name, seeds) in enumerate(runs.items()):
            for index, run in enumerate(seeds):
                values = smoothed(run.curve(curve))
                label = name if index == 0 and axis is axes[0] else None
                axis.plot(range(1, len(values) + 1), values, color=f"C{colour}", alpha=0.8, label=label)
        axis.set(title=TITLES[curve], xlabel="GRPO step")
        if curve in SHARES:
            axis.set_ylim(-0.03, 1.03)
    axes[0].set_ylabel(f"training samples, mean of {WINDOW} steps")
    figure.legend(loc="outside upper center", ncols=min(len(runs), 3), frameon=False)
    return figure


def smoothed(values: Sequence[float]) -> list[float]:
    return [fmean(values[max(0, end - WINDOW) : end]) for end in range(1, len(values) + 1)]
