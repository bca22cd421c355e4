"""Counting each constituent's grains in one map, by the planimetric method of ASTM E112."""

import msgspec
import numpy as np
from numpy.typing import NDArray

from phasewatch.constituents.names import Constituent
from phasewatch.grains.grains import NO_GRAIN, Grains
from phasewatch.io.ebsd.ebsd_map import UNINDEXED

MIN_SIZED_POINTS = 10


class GrainCount(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """One constituent's grains. It is stored as a list, so the order never changes."""

    grains: float
    """A grain that the field's edge cuts counts a half, and one in a corner a quarter."""
    points: int
    too_small_points: int
    """In grains of too few points to be sized, which are in neither of the other figures."""


def count_grains(grains: Grains, label: NDArray[np.uint8]) -> dict[str, GrainCount]:
    """Count the grains of each constituent that is present in the (regions,) labels."""
    weight = _share_inside(grains.grain_map, len(label)) * _share_inside(grains.grain_map.T, len(label))
    indexed = grains.phase != UNINDEXED
    sized = indexed & (grains.points >= MIN_SIZED_POINTS)
    number, points, too_small = (
        np.bincount(label, values, len(Constituent)).tolist()
        for values in (weight * sized, grains.points * sized, grains.points * (indexed & ~sized))
    )
    return {
        each.key: GrainCount(number[each], int(points[each]), int(too_small[each]))
        for each in Constituent
        if each != Constituent.UNRESOLVED and points[each] + too_small[each]
    }


def _share_inside(grain_map: NDArray[np.int32], regions: int) -> NDArray[np.float64]:
    """1 for each region, less a half for each end of the rows that it reaches."""
    share = np.ones(regions)
    for inwards in (grain_map, grain_map[:, ::-1]):
        ends = inwards[:, 0].copy()
        ragged = np.flatnonzero(ends == NO_GRAIN)
        ends[ragged] = inwards[ragged, (inwards[ragged] != NO_GRAIN).argmax(axis=1)]
        share[np.unique(ends[ends != NO_GRAIN])] -= 0.5
    return share
