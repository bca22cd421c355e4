"""The style of all plots, saving them, and the report's plot of running totals."""

import io
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from phasewatch.constituents.names import CONSTITUENTS
from phasewatch.files import OWN_MARK
from phasewatch.rendering.colours import CONSTITUENT_COLOURS, INK
from phasewatch.samples.statistics import Pooled

MARKERS = "osD^vPX"
_MARK_KEYS = {"png": "Software", "svg": "Creator", "pdf": "Creator"}


def figure_bytes(figure: Figure, kind: str, dpi: int = 300) -> bytes:
    """Save a figure as png, svg or pdf, marked as ours."""
    buffer = io.BytesIO()
    figure.savefig(buffer, format=kind, dpi=dpi, metadata={_MARK_KEYS[kind]: OWN_MARK})
    return buffer.getvalue()


def convergence_plot(totals: Sequence[Pooled]) -> Figure:
    """Plot each constituent's running mean, in the band of its interval."""
    figure = Figure(figsize=(7.2, 2.1), layout="constrained")
    axes = figure.subplots()
    counts = [pooled.fields for pooled in totals]
    for name, marker in zip(CONSTITUENTS, MARKERS, strict=True):
        mean = np.array([pooled.estimates[name].mean for pooled in totals])
        half = np.array([pooled.estimates[name].ci95 for pooled in totals], float)
        if mean.any():
            colour = CONSTITUENT_COLOURS[name]
            axes.fill_between(counts, mean - half, mean + half, color=colour, alpha=0.2, linewidth=0)
            axes.plot(counts, mean, marker=marker, markersize=4, color=colour, mec=INK, mew=0.4, label=name)
    axes.set_ylim(0, 100)
    axes.set_xlabel("Fields", fontsize=8)
    axes.set_ylabel("Area, %", fontsize=8)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.tick_params(labelsize=8)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right upper", frameon=False, fontsize=8)
    return figure
