"""Disorientation between neighbouring points, and its kernel average (KAM)."""

from typing import NamedTuple

import numpy as np
from numpy import float32 as f32
from numpy import uint64 as u64
from numpy.typing import NDArray

from phasewatch.grains.grid import Grid, back_directions, offset
from phasewatch.grains.orientations import ROWS_PER_BLOCK, cubic_disorientation_deg, disorientation_deg
from phasewatch.grains.symmetry import CUBIC_ORDER, Symmetries
from phasewatch.io.ebsd.ebsd_map import ABSENT, UNINDEXED
from phasewatch.kernels import inline, kernel
from phasewatch.parallel import in_blocks

KAM_LIMIT_DEG = 5.0
UNRELATED_DEG = 999.0
SPECKLE_BIT, SPECKLE_DEG, SPECKLE_WITHIN_DEG = 3, 30.0, 3.0


class LocalMisorientation(NamedTuple):
    kam_deg: NDArray[np.float32]
    """(rows, columns) mean over the close neighbours; 0 where there is none."""
    close_neighbours: NDArray[np.uint8]
    """(rows, columns) first neighbours of the same phase within KAM_LIMIT_DEG."""
    links: NDArray[np.uint8]
    """(rows, columns) with bit d set where the neighbour in back direction d is within the grain angle, and
    bit SPECKLE_BIT + d where it is near SPECKLE_DEG."""
    mean_kam_deg: float | None


def local_misorientation(
    grid: Grid,
    planes: NDArray[np.float32],
    phase: NDArray[np.uint8],
    symmetries: Symmetries,
    grain_angle_deg: float,
) -> LocalMisorientation:
    arrays = (
        np.empty(phase.shape, np.float32),
        np.empty(phase.shape, np.uint8),
        np.empty(phase.shape, np.uint8),
    )
    all_cubic = bool(np.isin(symmetries.order, (0, CUBIC_ORDER)).all())
    sums = in_blocks(
        _measure_rows,
        grid.rows,
        ROWS_PER_BLOCK,
        grid,
        planes.reshape(4, -1),
        phase.reshape(-1),
        symmetries,
        all_cubic,
        f32(grain_angle_deg),
        *(each.reshape(-1) for each in arrays),
    )
    with_kam = int(np.count_nonzero(arrays[1]))
    return LocalMisorientation(*arrays, sum(sums) / with_kam if with_kam else None)


@kernel
def _measure_rows(
    start: int,
    stop: int,
    grid: Grid,
    planes: NDArray[np.float32],
    phase: NDArray[np.uint8],
    symmetries: Symmetries,
    all_cubic: bool,
    grain_angle_deg: f32,
    kam_deg: NDArray[np.float32],
    close_neighbours: NDArray[np.uint8],
    links: NDArray[np.uint8],
) -> float:
    """Each angle is computed once and credited to both its points. All maps are flat. Returns KAM's sum."""
    angle_deg = np.empty(grid.columns, np.float32)
    for point in range(u64(start * grid.columns), u64(stop * grid.columns)):
        kam_deg[point] = close_neighbours[point] = links[point] = 0
    for row in range(start, min(stop + 1, grid.rows)):
        for direction in range(row == stop, back_directions(grid) if row else 1):
            down, right = offset(grid, row, direction)
            angles, here = angle_deg[abs(right) :], row * grid.columns + max(0, -right)
            there = here + down * grid.columns + right
            _pair_angles(planes, phase, here, there, symmetries, all_cubic, angles)
            if row < stop:
                _credit(angles, kam_deg[here:], close_neighbours[here:])
                _link(angles, grain_angle_deg, direction, links[here:])
            if row + down >= start:
                _credit(angles, kam_deg[there:], close_neighbours[there:])
    column_sums = np.zeros(grid.columns, np.float32)
    for row in range(start, stop):
        row_kam, row_counts = kam_deg[row * grid.columns :], close_neighbours[row * grid.columns :]
        for i in range(grid.columns):
            row_kam[i] /= max(f32(row_counts[i]), f32(1))
            column_sums[i] += row_kam[i]
    total = 0.0
    for i in range(grid.columns):
        total += float(column_sums[i])
    return total


@inline
def _link(
    angle_deg: NDArray[np.float32], grain_angle_deg: f32, direction: int, links: NDArray[np.uint8]
) -> None:
    bit, speckle_bit = np.uint8(1 << direction), np.uint8(1 << (SPECKLE_BIT + direction))
    for i in range(len(angle_deg)):
        may_be_speckle = abs(angle_deg[i] - f32(SPECKLE_DEG)) < f32(SPECKLE_WITHIN_DEG)
        other_bit = speckle_bit if may_be_speckle else np.uint8(0)
        links[i] |= bit if angle_deg[i] < grain_angle_deg else other_bit


@inline
def _credit(angle_deg: NDArray[np.float32], sum_deg: NDArray[np.float32], count: NDArray[np.uint8]) -> None:
    for i in range(len(angle_deg)):
        close = angle_deg[i] < f32(KAM_LIMIT_DEG)
        sum_deg[i] += angle_deg[i] if close else f32(0)
        count[i] += np.uint8(close)


@inline
def _pair_angles(
    planes: NDArray[np.float32],
    phase: NDArray[np.uint8],
    here: int,
    there: int,
    symmetries: Symmetries,
    all_cubic: bool,
    angle_deg: NDArray[np.float32],
) -> None:
    """Between two stretches of points. Every pair is first taken as cubic, which is quicker than asking."""
    w1, x1, y1, z1, phase1 = (
        planes[0, here:],
        planes[1, here:],
        planes[2, here:],
        planes[3, here:],
        phase[here:],
    )
    w2, x2, y2, z2, phase2 = (
        planes[0, there:],
        planes[1, there:],
        planes[2, there:],
        planes[3, there:],
        phase[there:],
    )
    for i in range(len(angle_deg)):
        angle = cubic_disorientation_deg((w1[i], x1[i], y1[i], z1[i]), (w2[i], x2[i], y2[i], z2[i]))
        related = (phase1[i] == phase2[i]) & (phase1[i] != UNINDEXED) & (phase1[i] != ABSENT)
        angle_deg[i] = angle if related else f32(UNRELATED_DEG)
    if not all_cubic:
        for i in range(len(angle_deg)):
            if angle_deg[i] != UNRELATED_DEG and symmetries.order[phase1[i]] != CUBIC_ORDER:
                first, second = (w1[i], x1[i], y1[i], z1[i]), (w2[i], x2[i], y2[i], z2[i])
                angle_deg[i] = disorientation_deg(first, second, symmetries, phase1[i])
