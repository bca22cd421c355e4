"""The feature table: each region's own measures, its neighbours', its surroundings' and the map's.

Pattern quality appears only as ratios, since its scale differs a millionfold between instruments.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.grains.adjacency import Adjacency, neighbour_means
from edge.grains.boundaries import Boundary, ContactWeights
from edge.grains.feature_names import (
    AREA_WEIGHTED,
    COLUMN,
    FEATURE_NAMES,
    MAP_MEANS,
    MAP_PERCENTILES,
    POOLED,
    WINDOW_MEANS,
)
from edge.grains.interior import Interior
from edge.grains.shape import Shape
from edge.grains.windows import window_means

BRIGHT_END_PERCENTILE = 95
_WINDOW_REACH_CELLS = {"near": 1, "far": 5}
_MAP_SAMPLE_POINTS = 4096

Columns = dict[str, NDArray[np.float32]]


class Measures(NamedTuple):
    """What the kernels found for each region."""

    points: NDArray[np.int32]
    is_ferritic: NDArray[np.bool_]
    interior: Interior
    shape: Shape
    boundary: Boundary
    adjacency: Adjacency
    weights: ContactWeights
    summed_cells: NDArray[np.float64]


def feature_table(
    measures: Measures, point_area_um2: float, hexagonal: bool, has_quality: bool, grain_angle_deg: float
) -> NDArray[np.float32]:
    """(regions, len(FEATURE_NAMES)), each column contiguous."""
    table = np.empty((len(FEATURE_NAMES), len(measures.points)), np.float32)
    column = {name: table[row] for name, row in COLUMN.items()}
    sample = _sample_by_area(measures)
    bright_end = np.percentile(measures.interior.inner_quality[sample], BRIGHT_END_PERCENTILE) or 1.0
    _add_own(column, measures, point_area_um2, hexagonal, np.float32(bright_end))
    _add_neighbours(column, measures)
    for window, reach_cells in _WINDOW_REACH_CELLS.items():
        for name, means in zip(
            WINDOW_MEANS, window_means(measures.summed_cells, measures.shape, reach_cells), strict=True
        ):
            column[f"{window}_{name}"][:] = means
        column[f"{window}_quality"] /= bright_end
    for name, percentiles in MAP_PERCENTILES.items():
        for percentile, value in zip(
            percentiles, np.percentile(column[name][sample], percentiles), strict=True
        ):
            column[f"map_p{percentile}_{name}"][:] = value
    for name in MAP_MEANS:
        column[f"map_{name}"][:] = column[name][sample].mean()
    column["has_quality"][:], column["hexagonal"][:] = has_quality, hexagonal
    column["grain_angle_deg"][:] = grain_angle_deg
    return table.T


def _sample_by_area(measures: Measures) -> NDArray[np.intp]:
    """The regions at evenly spaced points of the bcc grains' area, or of all area if there is none."""
    area = measures.points * (measures.is_ferritic & (measures.interior.oriented_points > 0))
    ends = np.cumsum(area if area.any() else measures.points)
    return np.searchsorted(ends, (np.arange(_MAP_SAMPLE_POINTS) + 0.5) * ends[-1] / _MAP_SAMPLE_POINTS)


def _add_own(
    column: Columns, measures: Measures, point_area_um2: float, hexagonal: bool, bright_end: np.float32
) -> None:
    interior, shape, boundary = measures.interior, measures.shape, measures.boundary
    points = measures.points.astype(np.float32)
    own_quality = np.maximum(interior.inner_quality, 1e-6 * bright_end)
    # A hexagonal grid has more pairs of neighbours across the same length of boundary.
    perimeter = np.maximum(boundary.length * (0.62 if hexagonal else 1), 4 * np.sqrt(points))
    own = {
        "points": points,
        "diameter_um": 2 * np.sqrt(points * (point_area_um2 / np.pi)),
        "width_points": 4 * points / perimeter,
        "quality": interior.quality / bright_end,
        "quality_std": interior.quality_std / bright_end,
        "inner_quality": interior.inner_quality / bright_end,
        "quality_spread": np.where(
            interior.inner_points > 1, interior.inner_quality_std, interior.quality_std
        )
        / own_quality,
        "quality_roughness": interior.inner_quality_step / own_quality,
        "inner_share": interior.inner_points / points,
        "filled_share": 1 - interior.oriented_points / points,
        "is_island": interior.oriented_points == 0,
        "boundary_misorientation_deg": boundary.misorientation_deg,
        **{name: getattr(interior, name) for name in ("gam_deg", "kam_std_deg", "gos_deg")},
        **{name: getattr(shape, name) for name in ("aspect_ratio", "solidity", "sharpness")},
        **{name: values for name, values in boundary._asdict().items() if name.endswith("_share")},
    }
    for name, values in own.items():
        column[name][:] = values


def _add_neighbours(column: Columns, measures: Measures) -> None:
    adjacency, weights = measures.adjacency, measures.weights
    nothing = np.zeros(len(measures.points), np.float32)
    by_area = neighbour_means(
        adjacency, weights.area, np.stack([column[name] for name in AREA_WEIGHTED], 1), nothing
    )
    pooled = np.stack([column[name] for name in POOLED], 1)
    adjoining = neighbour_means(adjacency, weights.same_phase, pooled, nothing)
    # Two rounds that a large grain resists more than a small one: a lath is judged with its whole packet.
    family = pooled
    for _ in range(2):
        family = neighbour_means(adjacency, weights.sibling, family, column["points"] * np.float32(0.5))
    for prefix, names, means in (
        ("neighbour", AREA_WEIGHTED, by_area),
        ("adjoining", POOLED, adjoining),
        ("family", POOLED, family),
    ):
        for name, values in zip(names, means.T, strict=True):
            column[f"{prefix}_{name}"][:] = values
