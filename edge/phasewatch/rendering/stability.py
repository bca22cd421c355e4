"""The map layer that shows each austenite grain's Ms^σ."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phasewatch.constituents.labelling import Labelling
from phasewatch.constituents.names import Constituent
from phasewatch.grains.measurement import Measurement
from phasewatch.ms_sigma.austenite_grains import austenite_grains
from phasewatch.ms_sigma.figures import MsFigures
from phasewatch.ms_sigma.stability import Stability

STABILITY_RAMP = ("#2166ac", "#67a9cf", "#f7e8b0", "#ef8a62", "#d7191c")
"""From blue for stable to red for unstable."""
_HALF_SPAN_K = 30


class StabilityLayer(NamedTuple):
    values: NDArray[np.float32]
    """(regions,) in the unit below; NaN where a region is not austenite."""
    low: float
    high: float
    unit: str
    title: str


def stability_layer(
    measurement: Measurement, labelling: Labelling, figures: MsFigures | None
) -> StabilityLayer | None:
    """Give each austenite grain's Ms^σ; None if the map holds no austenite.

    All fields of a sample share one scale. Without a retained-austenite figure, such as for a stainless
    steel, the values are only differences from the map's mean.
    """
    is_austenite = (labelling.label == Constituent.AUSTENITE) & (measurement.grains.points > 0)
    if not is_austenite.any():
        return None
    stability = figures.stability if figures else Stability()
    grains = austenite_grains(measurement, is_austenite, stability.direction)
    values = np.full(len(is_austenite), np.nan, np.float32)
    values[grains.region] = stability.of_grains(grains)
    if figures and figures.retained:
        low, high = stability_limits_c(figures.retained.estimate_c)
        title = f"Retained-austenite Ms^σ (indicative), {stability.direction}"
        return StabilityLayer(values, low, high, " °C", title)
    values -= np.average(values[grains.region], weights=grains.points)
    title = f"Relative stability (indicative; red is less stable), {stability.direction}"
    return StabilityLayer(values, -_HALF_SPAN_K, _HALF_SPAN_K, " K", title)


def stability_limits_c(estimate_c: float) -> tuple[int, int]:
    """Give the ends of the colour scale for a sample with this estimate."""
    centre_c = 5 * round(estimate_c / 5)
    return centre_c - _HALF_SPAN_K, centre_c + _HALF_SPAN_K
