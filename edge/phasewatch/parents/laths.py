"""The graph that parents are found on: pieces of lath and of austenite, and which of them are neighbours.

The pieces are cut at a fixed small angle, whatever the user's grain angle is, because a wider one joins
different variants. Each piece then grows over the gaps and the ferrite beside it, so that nothing cuts the
graph.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy import float32 as f32
from numpy import uint64 as u64
from numpy.typing import NDArray

from phasewatch.grains.adjacency import Adjacency, find_adjacency
from phasewatch.grains.grid import Grid
from phasewatch.grains.local_misorientation import local_misorientation
from phasewatch.grains.orientations import dot, quaternion_at, quaternion_planes
from phasewatch.grains.runs import runs_of
from phasewatch.grains.segmentation import segment
from phasewatch.grains.symmetry import symmetries_of
from phasewatch.io.ebsd.ebsd_map import Phase
from phasewatch.kernels import kernel
from phasewatch.parallel import side_by_side
from phasewatch.parents.rotations import SQUARED_DEG, add_to, nearest_equivalent, normalised, row_of, set_row

LATH, AUSTENITE = 1, 2
"""Kinds of points. All others are 0."""
_PIECE_ANGLE_DEG = 3.0
_FEWEST_POINTS = 3
_POINTS_FOR_A_MEAN = 12
_SHARP_SPREAD_DEG = 2.5
_BOTH_CUBIC = symmetries_of([Phase("", "m-3m")] * 2)


class Laths(NamedTuple):
    orientation: NDArray[np.float32]
    """(pieces, 4) mean quaternions."""
    points: NDArray[np.int32]
    """(pieces,) the points that have this orientation."""
    sharpness: NDArray[np.float32]
    """(pieces,) 1 for one orientation, and less for a blend of variants, whose misfit counts for less."""
    is_austenite: NDArray[np.bool_]
    adjacency: Adjacency


def find_laths(
    grid: Grid, euler_rad: NDArray[np.float32], kind: NDArray[np.uint8]
) -> tuple[Laths, NDArray[np.int32]] | None:
    """Cut the points of each (rows, columns) kind into pieces. Also give each point's nearest piece, flat."""
    planes = quaternion_planes(euler_rad)
    raw = segment(grid, local_misorientation(grid, planes, kind, _BOTH_CUBIC, _PIECE_ANGLE_DEG).links, kind)
    stays = raw.points >= _FEWEST_POINTS
    if not stays.any():
        return None
    number = np.where(stays, np.cumsum(stays, dtype=np.int32) - 1, -1)
    points = raw.points[stays]
    (orientation, sharpness), piece_map = side_by_side(
        kind.size,
        partial(_average, raw.grain_map, number, points, planes.reshape(4, -1)),
        partial(_spread, raw.grain_map.reshape(kind.shape), number),
    )
    is_austenite, piece_map = raw.phase[stays] == AUSTENITE, piece_map.reshape(-1)
    del planes, raw
    adjacency = find_adjacency(grid, runs_of(grid, piece_map, len(points)), piece_map)
    return Laths(orientation, points, sharpness, is_austenite, adjacency), piece_map


@kernel
def _average(
    raw_map: NDArray[np.int32],
    number: NDArray[np.int32],
    points: NDArray[np.int32],
    planes: NDArray[np.float32],
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """number gives each raw grain's piece, or -1. A large piece is averaged over evenly spread points."""
    sums, to_skip = np.zeros((len(points), 4), np.float32), np.zeros(len(points), np.int32)
    taken = np.zeros(len(points), np.float32)
    for point in range(len(raw_map)):
        piece = number[u64(raw_map[point])] if raw_map[point] >= 0 else -1
        if piece < 0:
            continue
        if to_skip[u64(piece)] <= 0:
            to_skip[u64(piece)] = points[u64(piece)] // _POINTS_FOR_A_MEAN
            so_far = row_of(sums, piece)
            own = quaternion_at(planes, point)
            set_row(
                sums, piece, add_to(so_far, nearest_equivalent(own, so_far) if taken[piece] else own, f32(1))
            )
            taken[piece] += 1
        to_skip[u64(piece)] -= 1
    sharpness = np.empty(len(points), np.float32)
    for piece in range(len(points)):
        total = row_of(sums, piece)
        spread_squared_deg = SQUARED_DEG * (f32(1) - dot(total, total) / (taken[piece] * taken[piece]))
        sharpness[piece] = f32(1) / max(f32(1), spread_squared_deg / f32(_SHARP_SPREAD_DEG**2))
        set_row(sums, piece, normalised(total))
    return sums, sharpness


@kernel
def _spread(raw_map: NDArray[np.int32], number: NDArray[np.int32]) -> NDArray[np.int32]:
    """Give each point its piece, or else the nearest by rows and columns. Every piece stays connected."""
    rows, columns = raw_map.shape
    piece_map, steps = np.empty((rows, columns), np.int32), np.empty((rows, columns), np.int32)
    for row in range(rows):
        for column in range(columns):
            piece_map[row, column] = number[u64(raw_map[row, column])] if raw_map[row, column] >= 0 else -1
            steps[row, column] = (rows + columns) * (piece_map[row, column] < 0)
    for sign in (1, -1):
        for i in range(rows):
            row = i if sign == 1 else rows - 1 - i
            own, own_steps = piece_map[row], steps[row]
            if i:
                before, before_steps = piece_map[row - sign], steps[row - sign]
                for column in range(columns):
                    is_nearer = before_steps[column] + 1 < own_steps[column]
                    own[column] = before[column] if is_nearer else own[column]
                    own_steps[column] = min(own_steps[column], before_steps[column] + 1)
            for j in range(1, columns):
                column = j if sign == 1 else columns - 1 - j
                here, there = u64(column), u64(column - sign)
                if own_steps[there] + 1 < own_steps[here]:
                    own[here], own_steps[here] = own[there], own_steps[there] + 1
    return piece_map
