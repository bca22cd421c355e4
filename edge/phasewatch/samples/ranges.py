"""The range in which a sample's true percentage lies: the labeler's error and sampling together."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import hypot
from typing import Literal

from phasewatch.constituents.names import BAINITE_AND_MARTENSITE, BCC_CONSTITUENTS, FIGURES
from phasewatch.samples.checks import MeasuredError
from phasewatch.samples.statistics import Estimate

ErrorSource = Literal["simulated", "checks", "references"]
Interval = tuple[float, float]


@dataclass(frozen=True)
class Range:
    """In percent."""

    best: float
    """The mean, corrected for a bias that was measured."""
    of_labeler: Interval
    """Of the fields that were scanned, so without sampling."""
    possible: Interval
    """With sampling, from two fields on."""
    source: ErrorSource


def simulated_range(estimate: Estimate, below: float, above: float) -> Range:
    """Add sampling to the labeler's error, since that is a bias of unknown size which all fields share."""
    low, high, sampling = estimate.mean - below, estimate.mean + above, estimate.ci95 or 0.0
    return Range(estimate.mean, _clipped(low, high), _clipped(low - sampling, high + sampling), "simulated")


def measured_range(estimate: Estimate, error: MeasuredError, source: ErrorSource) -> Range:
    """Combine sampling with the measured error in squares, since both are chance."""
    low, high = estimate.mean + error.least_bias, estimate.mean + error.most_bias
    own, both = error.half_width, hypot(error.half_width, estimate.ci95 or 0.0)
    best = min(100.0, max(0.0, estimate.mean + error.bias))
    # An estimate below zero says that there is little, not that there is surely none.
    low, high = min(low, best), max(high, best)
    return Range(best, _clipped(low - own, high + own), _clipped(low - both, high + both), source)


def unchecked_class_range(estimate: Estimate, of_constituent: Range) -> Range:
    """Give a class any part of its constituent, because simulation says nothing about a user's classes."""
    return Range(
        estimate.mean, (0.0, of_constituent.of_labeler[1]), (0.0, of_constituent.possible[1]), "simulated"
    )


def constant_error_points(percent: Mapping[str, float], error_points: float | None) -> dict[str, Interval]:
    """Spread a model's one mean error over the figures, for a labelling that states no error of its own."""
    labelled = sum(percent[name] for name in BCC_CONSTITUENTS)
    margin = min(100.0 if error_points is None else error_points, labelled)
    margins = {name: margin * (name in (*BCC_CONSTITUENTS, BAINITE_AND_MARTENSITE)) for name in FIGURES}
    return {
        name: (each, each + percent["unresolved"] * (name != "unresolved")) for name, each in margins.items()
    }


def _clipped(low: float, high: float) -> Interval:
    return max(0.0, min(low, 100.0)), min(100.0, max(high, 0.0))
