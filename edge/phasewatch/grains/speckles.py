"""Repairing grains that are speckled with a false solution.

A bcc pattern near a <111> zone axis almost fits an orientation that is turned by 30 degrees about that
axis. Indexing then picks either at random, which breaks one grain into many.
"""

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from phasewatch.grains.grid import Grid, back_directions, neighbour, row_and_column
from phasewatch.grains.local_misorientation import SPECKLE_BIT, SPECKLE_DEG, SPECKLE_WITHIN_DEG
from phasewatch.grains.orientations import (
    Quaternion,
    cubic_disorientation_deg,
    inverse,
    multiply,
    nearest_cubic_rotation,
    quaternion_at,
)
from phasewatch.grains.segmentation import RawGrains, roots_of
from phasewatch.kernels import inline, kernel
from phasewatch.parallel import in_blocks

_FEWEST_SPECKLES = 4
"""In one grain. Fewer may be true grains, or are dissolved as wild points."""
_AXIS_PART = f32(np.sin(np.radians(SPECKLE_DEG / 2)) / np.sqrt(3))
_SCALAR_PART = f32(np.cos(np.radians(SPECKLE_DEG / 2)))
_WITHIN = f32(np.cos(np.radians(SPECKLE_WITHIN_DEG / 2)))


def false_pairs(grid: Grid, links: NDArray[np.uint8], planes: NDArray[np.float32]) -> NDArray[np.int32]:
    """Find the (pairs, 2) neighbouring points that differ by the false turn, in (4, points) planes."""
    return np.concatenate(in_blocks(_find_pairs, links.size, 1 << 18, grid, links.reshape(-1), planes))


def repair_speckles(
    raw: RawGrains, pairs: NDArray[np.int32], planes: NDArray[np.float32], is_ferritic: NDArray[np.bool_]
) -> bool:
    """Turn speckles back in the (4, points) planes, and say whether there were any.

    is_ferritic is by phase number. A speckle has at least as many such neighbours as it has points, which a
    true grain with one such boundary has not.
    """
    pairs = pairs[is_ferritic[raw.phase[raw.grain_map[pairs[:, 0]]]]]
    grains, points = raw.grain_map[pairs], raw.points
    smaller = np.where(points[grains[:, 0]] < points[grains[:, 1]], grains[:, 0], grains[:, 1])
    contacts = np.bincount(grains.reshape(-1), minlength=len(points))
    root = roots_of(len(points), grains[contacts[smaller] >= points[smaller]])
    members = np.flatnonzero(np.bincount(root)[root] > _FEWEST_SPECKLES)
    if not len(members):
        return False
    # The largest grain of each group is taken to have the true orientation.
    members = members[np.lexsort((-points[members], root[members]))]
    _, first, group = np.unique(root[members], return_index=True, return_inverse=True)
    hosts, a_point, wanted_point = members[first], raw.first_point.copy(), np.full_like(points, -1)
    a_point[grains] = pairs
    wanted_point[members] = a_point[hosts[group]]
    wanted_point[hosts] = -1
    _turn_back(raw.grain_map, wanted_point, planes)
    return True


@inline
def _false_turn(first: Quaternion, second: Quaternion) -> tuple[Quaternion, f32]:
    """The turn about the <111> of first that leads nearest to second, and the cosine of half the misfit."""
    turn = multiply(inverse(first), second)
    w, x, y, z = multiply(turn, inverse(nearest_cubic_rotation(turn)))
    part = _AXIS_PART
    nearest = np.copysign(_SCALAR_PART, w), np.copysign(part, x), np.copysign(part, y), np.copysign(part, z)
    return nearest, _SCALAR_PART * abs(w) + part * (abs(x) + abs(y) + abs(z))


@kernel
def _find_pairs(
    start: int, stop: int, grid: Grid, links: NDArray[np.uint8], planes: NDArray[np.float32]
) -> NDArray[np.int32]:
    pairs, count = np.empty((3 * (stop - start), 2), np.int32), 0
    flagged, found = np.empty(stop - start + 1, np.int32), 0
    for point in range(start, stop):
        flagged[np.uint64(found)] = point
        found += links[np.uint64(point)] >= 1 << SPECKLE_BIT
    for point in flagged[:found]:
        row, column = row_and_column(grid, point)
        for direction in range(back_directions(grid)):
            if (links[point] >> (SPECKLE_BIT + direction)) & 1:
                other = neighbour(grid, row, column, direction)
                pairs[count, 0], pairs[count, 1] = point, other
                count += _false_turn(quaternion_at(planes, point), quaternion_at(planes, other))[1] > _WITHIN
    return pairs[:count].copy()


@kernel
def _turn_back(
    grain_map: NDArray[np.int32], wanted_point: NDArray[np.int32], planes: NDArray[np.float32]
) -> None:
    """Turn each grain's points towards its wanted point, if it has one."""
    for point in range(len(grain_map)):
        if grain_map[point] >= 0 and wanted_point[grain_map[point]] >= 0:
            own, wanted = quaternion_at(planes, point), quaternion_at(planes, wanted_point[grain_map[point]])
            turned = multiply(own, _false_turn(own, wanted)[0])
            if cubic_disorientation_deg(turned, wanted) < cubic_disorientation_deg(own, wanted):
                planes[0, point], planes[1, point], planes[2, point], planes[3, point] = turned
