"""One model's names for one map's grains, and the fractions that follow."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from phasewatch.constituents.names import CONSTITUENTS


@dataclass(frozen=True)
class Labelling:
    model: str
    """The bundle's id."""
    label: NDArray[np.uint8]
    """(regions,) Constituent values."""
    confidence: NDArray[np.float32]
    """(regions,) probability that the label is right; 1 where it comes from the indexed phase."""
    warnings: tuple[str, ...] = ()


def points_by_constituent(label: NDArray[np.uint8], points: NDArray[np.int32]) -> NDArray[np.int64]:
    return np.bincount(label, weights=points, minlength=len(CONSTITUENTS)).astype(np.int64)


def percent_by_constituent(label: NDArray[np.uint8], points: NDArray[np.int32]) -> dict[str, float]:
    """Unrounded shares of the measured area, which sum to 100."""
    counts = points_by_constituent(label, points)
    return dict(zip(CONSTITUENTS, (100 * counts / counts.sum()).tolist(), strict=True))


def rounded_percent(percent: dict[str, float]) -> dict[str, float]:
    """To two decimals, with the rounding left over given to the largest share so that they sum to 100."""
    rounded = {name: round(share, 2) for name, share in percent.items()}
    largest = max(rounded, key=rounded.__getitem__)
    rounded[largest] = round(rounded[largest] + 100 - sum(rounded.values()), 2)
    return rounded
