"""One map's grains as a table, and which of them most deserve a look."""

from collections.abc import Collection, Iterator
from math import isnan
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phasewatch.constituents.labelling import Labelling
from phasewatch.constituents.names import CONSTITUENTS
from phasewatch.grains.feature_names import FEATURE_NAMES
from phasewatch.grains.grains import NO_GRAIN, Grains
from phasewatch.grains.measurement import Measurement
from phasewatch.rendering.map_geometry import Indices, MapGeometry

GRAIN_HEADER = (
    *("grain", "constituent", "corrected", "phase", "points", "row", "column"),
    *("confidence", "area_um2", "diameter_um", "x_um", "y_um"),
    *(f"feature_{name}" for name in FEATURE_NAMES),
)


def central_points(grains: Grains) -> tuple[Indices, Indices]:
    """For each region, the row and column of its own point nearest to its centroid."""
    rows, columns = np.nonzero(grains.grain_map != NO_GRAIN)
    regions = grains.grain_map[rows, columns]
    distance = sum(
        (axis - (np.bincount(regions, axis) / grains.points)[regions]) ** 2 for axis in (rows, columns)
    )
    least = np.full(len(grains.points), np.inf)
    np.minimum.at(least, regions, distance)
    nearest = np.flatnonzero(distance == least[regions])
    chosen = nearest[np.unique(regions[nearest], return_index=True)[1]]
    return rows[chosen], columns[chosen]


def doubtful_grains(grains: Grains, labelling: Labelling) -> Indices:
    """The regions that may be misnamed, those with the most area at stake first."""
    at_stake = grains.points * (1 - labelling.confidence)
    return np.argsort(-at_stake, kind="stable")[: np.count_nonzero(at_stake > 0)]


def grain_rows(
    measurement: Measurement, labelling: Labelling, corrected: Collection[int] = ()
) -> Iterator[tuple[Any, ...]]:
    """A row of GRAIN_HEADER for each region. Features that a stored measurement lacks are left blank."""
    scan, grains = measurement.scan, measurement.grains
    rows, columns = central_points(grains)
    x_um, y_um = MapGeometry.of(scan).centre(rows, columns)
    area_um2 = grains.points * scan.point_area_um2
    phase_names = ["not indexed", *(phase.name for phase in scan.phases)]
    sizes = (area_um2, 2 * np.sqrt(area_um2 / np.pi), x_um - scan.step_x_um / 2, y_um - scan.step_y_um / 2)
    for grain, numbers in enumerate(
        _rounded(np.column_stack([labelling.confidence, *sizes, grains.features]))
    ):
        name, phase = CONSTITUENTS[labelling.label[grain]], phase_names[grains.phase[grain]]
        counts = int(grains.points[grain]), int(rows[grain]), int(columns[grain])
        yield (
            grain,
            name,
            grain in corrected,
            phase,
            *counts,
            *(None if isnan(each) else each for each in numbers.tolist()),
        )


def _rounded(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """To six significant digits."""
    power = 10 ** np.clip(5 - np.floor(np.log10(np.abs(values) + 1e-30)), 0, 15)
    return np.round(values * power) / power
