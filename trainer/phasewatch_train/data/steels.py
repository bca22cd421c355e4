"""Steels of which something is known."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from phasewatch.constituents.labeler import Labeler
from phasewatch.constituents.names import CONSTITUENTS
from phasewatch.grains.measurement import Measurement
from phasewatch_train.data.examples import true_points
from phasewatch_train.data.fields import FieldRegions, measured_regions


@dataclass(frozen=True)
class Truth:
    """What is known about one steel's regions: everything if it is simulated, little if it is real."""

    area: NDArray[np.float64]
    """(regions,)"""
    known_area: NDArray[np.float64]
    """(regions, constituents) area that is known to be each constituent; zero where nobody has said."""
    percent: Mapping[str, float]
    """True or measured fractions, of some constituents or sums such as "bainite+martensite". May be empty."""


@dataclass(frozen=True)
class Steel:
    name: str
    fields: Sequence[FieldRegions]
    truth: Truth
    """Over the regions of all its fields, in their order."""

    def labelled_by(self, labeler: Labeler) -> NDArray[np.uint8]:
        return np.concatenate([field.labelled_by(labeler) for field in self.fields])


def fully_known_steel(name: str, measurement: Measurement, true_map: NDArray[np.uint8]) -> Steel:
    known = true_points(measurement.grains, true_map).astype(np.float64)
    percent: Mapping[str, float] = dict(zip(CONSTITUENTS, 100 * known.sum(axis=0) / known.sum(), strict=True))
    return Steel(
        name,
        [measured_regions(measurement)],
        Truth(measurement.grains.points.astype(np.float64), known, percent),
    )
