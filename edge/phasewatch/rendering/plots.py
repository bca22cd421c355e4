"""The report's plot."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from phasewatch.constituents.names import CONSTITUENTS
from phasewatch.rendering.colours import CONSTITUENT_COLOURS
from phasewatch.samples.statistics import Pooled

MARKERS = "osD^vPX"


def convergence_plot(totals: Sequence[Pooled]) -> Figure:
    """Each constituent's running mean, in the band of its interval."""
    figure = Figure(figsize=(7.2, 2.1), layout="constrained")
    axes = figure.subplots()
    counts = [pooled.fields for pooled in totals]
    for name, marker in zip(CONSTITUENTS, MARKERS, strict=True):
        mean = np.array([pooled.estimates[name].mean for pooled in totals])
        half = np.array([pooled.estimates[name].ci95 for pooled in totals], float)
        if mean.any():
            colour = CONSTITUENT_COLOURS[name]
            axes.fill_between(counts, mean - half, mean + half, color=colour, alpha=0.2, linewidth=0)
            axes.plot(
                counts, mean, marker=marker, markersize=4, color=colour, mec="#1c2330", mew=0.4, label=name
            )
    axes.set_ylim(0, 100)
    axes.set_xlabel("fields", fontsize=8)
    axes.set_ylabel("area, %", fontsize=8)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.tick_params(labelsize=8)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right upper", frameon=False, fontsize=8)
    return figure
