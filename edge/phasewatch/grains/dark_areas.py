"""Finding mount, pores and dirt: areas without grains that give almost no pattern.

Unindexed martensite is dark too, but only a little darker than the darkest steel that was indexed. An area
must be far darker than that, and far darker than the brightest steel.
"""

import numpy as np
from numpy.typing import NDArray

from phasewatch.grains.grid import OUTSIDE, Grid, back_directions, neighbour, row_and_column
from phasewatch.grains.segmentation import GAP
from phasewatch.kernels import kernel

DARK = -4
"""In a grain map during clean-up."""
_DARK_END_PERCENTILE, _BRIGHT_END_PERCENTILE = 2, 95
_OF_DARK_END, _OF_BRIGHT_END = 0.62, 0.28
_RIM_POINTS = 2
_SAMPLE_POINTS = 20_000
_COPY_KAM_DEG = 0.01
_ALL_BLANK = 0.98


def mark_dark_areas(
    grid: Grid,
    gaps: NDArray[np.int32],
    grain_map: NDArray[np.int32],
    quality: NDArray[np.float32],
    kam_deg: NDArray[np.float32],
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Mark the gaps that are dark areas as DARK in the grain map. All maps are flat.

    Returns the points that are still gaps, and the dark points.
    """
    sample = slice(None, None, len(grain_map) // _SAMPLE_POINTS | 1)
    in_grain = grain_map[sample] >= 0
    # A vendor's clean-up grows wild points into grains of copies, also in a mount.
    is_measured = in_grain & (kam_deg[sample] > _COPY_KAM_DEG)
    steel = quality[sample][is_measured if is_measured.sum() > 0.1 * in_grain.sum() else in_grain]
    if not len(steel) or not len(gaps):
        return gaps, gaps[:0]
    dark_end, bright_end = np.percentile(steel, (_DARK_END_PERCENTILE, _BRIGHT_END_PERCENTILE))
    gap_quality = quality.take(gaps)
    candidates = gap_quality < min(_OF_DARK_END * dark_end, _OF_BRIGHT_END * bright_end)
    if _is_blank_where_unindexed(grid, gaps, gap_quality, grain_map):
        candidates &= gap_quality > 0
    if not _mark_blocks(grid.columns, gaps[candidates], grain_map):
        return gaps, gaps[:0]
    _mark_rim(grid, gaps[gap_quality < min(dark_end, bright_end / 2)], grain_map)
    is_dark = grain_map.take(gaps) == DARK
    return gaps[~is_dark], gaps[is_dark]


def _is_blank_where_unindexed(
    grid: Grid, gaps: NDArray[np.int32], gap_quality: NDArray[np.float32], grain_map: NDArray[np.int32]
) -> bool:
    """Some exports write a quality of 0 for every unsolved point, single ones too. That tells nothing."""
    if gap_quality.min() > 0:
        return False
    is_single = np.ones(len(gaps), bool)
    for step in (-1, 1, -grid.columns, grid.columns):
        is_single &= grain_map.take(gaps + step, mode="clip") != GAP
    blank = gap_quality == 0
    return bool(blank.mean() > _ALL_BLANK or (is_single.any() and blank[is_single].mean() > 0.1))


def _mark_blocks(columns: int, dark: NDArray[np.int32], grain_map: NDArray[np.int32]) -> bool:
    """Mark the sorted dark points that form blocks of two by two. Thinner ones are boundaries."""
    left = dark[:-1][(np.diff(dark) == 1) & (dark[1:] % columns > 0)]
    corners = np.intersect1d(left, left - columns, assume_unique=True)
    grain_map[np.add.outer(corners, [0, 1, columns, columns + 1])] = DARK
    return bool(len(corners))


@kernel
def _mark_rim(grid: Grid, dim: NDArray[np.int32], grain_map: NDArray[np.int32]) -> None:
    touches = np.empty(len(dim), np.uint8)
    for _ in range(_RIM_POINTS):
        for i, point in enumerate(dim):
            touches[i] = False
            row, column = row_and_column(grid, point)
            for direction in range(2 * back_directions(grid)):
                other = neighbour(grid, row, column, direction)
                touches[i] |= other != OUTSIDE and grain_map[other] == DARK
        for i, point in enumerate(dim):
            if touches[i]:
                grain_map[point] = DARK
