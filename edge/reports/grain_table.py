"""One map's grains as a table, and which of them most deserve a look."""

from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from edge.constituents.labelling import Labelling
from edge.constituents.names import CONSTITUENTS
from edge.grains.feature_names import FEATURE_NAMES, FEATURE_VERSION
from edge.grains.grains import NO_GRAIN, Grains
from edge.measurement import Measurement
from edge.reports.grid import Grid, Indices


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


def grain_columns(
    measurement: Measurement, labelling: Labelling, corrected: Collection[int] = ()
) -> dict[str, list[Any]]:
    """A row a region. Features that an earlier version defined differently are left blank."""
    scan, grains = measurement.scan, measurement.grains
    rows, columns = central_points(grains)
    x_um, y_um = Grid.of(scan).centre(rows, columns)
    area_um2 = grains.points * scan.point_area_um2
    numbers = range(len(area_um2))
    phase_names = ["not indexed", *(phase.name for phase in scan.phases)]
    table = {
        "grain": list(numbers),
        "constituent": [CONSTITUENTS[label] for label in labelling.label.tolist()],
        "confidence": _rounded(labelling.confidence),
        "corrected": [number in corrected for number in numbers],
        "phase": [phase_names[phase] for phase in grains.phase.tolist()],
        "points": grains.points.tolist(),
        "area_um2": _rounded(area_um2),
        "diameter_um": _rounded(2 * np.sqrt(area_um2 / np.pi)),
        "row": rows.tolist(),
        "column": columns.tolist(),
        "x_um": _rounded(x_um - scan.step_x_um / 2),
        "y_um": _rounded(y_um - scan.step_y_um / 2),
    }
    current = measurement.feature_version == FEATURE_VERSION
    for at, name in enumerate(FEATURE_NAMES):
        table[f"feature_{name}"] = _rounded(grains.features[:, at]) if current else [None] * len(numbers)
    return table


def _rounded(values: NDArray[np.floating]) -> list[float]:
    """To six significant digits."""
    values = values.astype(np.float64)
    power = 10 ** np.clip(5 - np.floor(np.log10(np.abs(values) + 1e-30)), 0, 15)
    return (np.round(values * power) / power).tolist()
