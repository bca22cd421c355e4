"""Grain size per constituent, by the planimetric count of ASTM E112."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import fsum, log2, pi, sqrt

import numpy as np
from numpy.typing import NDArray

from phasewatch.constituents.names import CONSTITUENTS, Constituent
from phasewatch.grains.grains import NO_GRAIN, Grains
from phasewatch.io.ebsd.ebsd_map import UNINDEXED

MIN_GRAIN_POINTS = 10
MIN_GRAINS = 5
MIN_GRAINS_FOR_G = 50
MAX_TOO_SMALL_SHARE = 0.1


@dataclass(frozen=True)
class GrainCount:
    """One constituent's grains in one field or several."""

    grains: float
    """A grain that the field's edge cuts counts a half, and one in a corner a quarter."""
    area_um2: float
    too_small_area_um2: float
    """In grains of too few points to be sized, which are in neither of the other figures."""


@dataclass(frozen=True)
class GrainSize:
    grains: int
    diameter_um: float
    """Of the circle with the mean grain area."""
    astm_g: float | None
    why_no_g: str


def count_grains(grains: Grains, label: NDArray[np.uint8], point_area_um2: float) -> dict[str, GrainCount]:
    weight = _share_inside(grains.grain_map, len(label)) * _share_inside(grains.grain_map.T, len(label))
    area_um2 = grains.points * point_area_um2
    sized = grains.points >= MIN_GRAIN_POINTS
    counts = {}
    for constituent in range(Constituent.UNRESOLVED):
        own = (label == constituent) & (grains.phase != UNINDEXED)
        counts[CONSTITUENTS[constituent]] = GrainCount(
            float(weight[own & sized].sum()),
            float(area_um2[own & sized].sum()),
            float(area_um2[own & ~sized].sum()),
        )
    return counts


def grain_sizes(fields: Iterable[dict[str, GrainCount]]) -> dict[str, GrainSize]:
    """The size of each constituent of which these fields hold a few grains."""
    fields = list(fields)
    sizes = {}
    for name in CONSTITUENTS[: Constituent.UNRESOLVED]:
        total = GrainCount(
            fsum(field[name].grains for field in fields),
            fsum(field[name].area_um2 for field in fields),
            fsum(field[name].too_small_area_um2 for field in fields),
        )
        if total.grains >= MIN_GRAINS:
            mean_area_um2 = total.area_um2 / total.grains
            why_no_g = _why_no_g(name, total)
            astm_g = None if why_no_g else log2(1e6 / mean_area_um2) - 2.954
            sizes[name] = GrainSize(round(total.grains), 2 * sqrt(mean_area_um2 / pi), astm_g, why_no_g)
    return sizes


def _why_no_g(name: str, count: GrainCount) -> str:
    if name in ("austenite", "other"):
        return "twins count as grains"
    if name != "ferrite":
        return "not equiaxed grains"
    if count.too_small_area_um2 > MAX_TOO_SMALL_SHARE * (count.area_um2 + count.too_small_area_um2):
        return "step too coarse"
    return f"under {MIN_GRAINS_FOR_G} grains" if count.grains < MIN_GRAINS_FOR_G else ""


def _share_inside(grain_map: NDArray[np.int32], regions: int) -> NDArray[np.float64]:
    """1 for each region, less a half for each end of the rows that it reaches."""
    measured = grain_map != NO_GRAIN
    rows = np.flatnonzero(measured.any(axis=1))
    share = np.ones(regions)
    for columns in (measured.argmax(axis=1), -1 - measured[:, ::-1].argmax(axis=1)):
        share[np.unique(grain_map[rows, columns[rows]])] -= 0.5
    return share
