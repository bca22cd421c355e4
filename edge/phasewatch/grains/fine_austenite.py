"""Telling fine retained austenite from points that were wrongly indexed as fcc.

A wrong solution has a random orientation. True austenite shares its orientation with other remains of the
same grain, or has the transformation's relation to the bcc iron beside it.
"""

import numpy as np
from numpy.typing import NDArray

from phasewatch.grains.grid import OUTSIDE, Grid, back_directions, neighbour, row_and_column
from phasewatch.grains.orientations import cubic_disorientation_deg, quaternion_at
from phasewatch.grains.segmentation import MIN_GRAIN_POINTS, RawGrains
from phasewatch.grains.variants import References, misfit_deg, parent_references
from phasewatch.kernels import inline, kernel

_REACH_POINTS = 2
_COPY_DEG = 0.005  # a copy by the vendor's clean-up is no second measurement
_SAME_GRAIN_DEG, _PARENT_MISFIT_DEG = 3.0, 3.0


def confirmed_austenite(
    grid: Grid,
    raw: RawGrains,
    planes: NDArray[np.float32],
    phase: NDArray[np.uint8],
    is_austenite: NDArray[np.bool_],
    is_ferritic: NDArray[np.bool_],
) -> NDArray[np.bool_]:
    """Mark the raw grains of austenite that are too small to stand alone, and that their neighbours confirm.

    Maps are flat. is_austenite and is_ferritic are by phase number.
    """
    confirmed = np.zeros(len(raw.points), bool)
    small = np.flatnonzero(is_austenite[raw.phase] & (raw.points < MIN_GRAIN_POINTS))
    confirmed[small] = _confirm(grid, raw.first_point[small], planes, phase, is_ferritic, parent_references())
    return confirmed


@kernel
def _confirm(
    grid: Grid,
    points: NDArray[np.int32],
    planes: NDArray[np.float32],
    phase: NDArray[np.uint8],
    is_ferritic: NDArray[np.bool_],
    references: References,
) -> NDArray[np.uint8]:
    found = np.empty(len(points), np.uint8)
    for i, point in enumerate(points):
        row, column = row_and_column(grid, point)
        own, found[i] = quaternion_at(planes, point), _has_like_point(grid, row, column, planes, phase)
        for direction in range(2 * back_directions(grid)):
            other = neighbour(grid, row, column, direction)
            if not found[i] and other != OUTSIDE and is_ferritic[phase[other]]:
                found[i] = misfit_deg(own, quaternion_at(planes, other), references) < _PARENT_MISFIT_DEG
    return found


@inline
def _has_like_point(
    grid: Grid, row: int, column: int, planes: NDArray[np.float32], phase: NDArray[np.uint8]
) -> bool:
    point, found = row * grid.columns + column, False
    own = quaternion_at(planes, point)
    for other_row in range(max(row - _REACH_POINTS, 0), min(row + _REACH_POINTS + 1, grid.rows)):
        for other_column in range(
            max(column - _REACH_POINTS, 0), min(column + _REACH_POINTS + 1, grid.columns)
        ):
            other = other_row * grid.columns + other_column
            if other != point and phase[other] == phase[point]:
                angle_deg = cubic_disorientation_deg(own, quaternion_at(planes, other))
                found |= _COPY_DEG < angle_deg < _SAME_GRAIN_DEG
    return found
