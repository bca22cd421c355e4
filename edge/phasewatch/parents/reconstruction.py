"""From a named map to its parents."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from numpy import uint64 as u64
from numpy.typing import NDArray

from phasewatch.constituents.labelling import Labelling
from phasewatch.constituents.names import Constituent
from phasewatch.grains.lost_lines import LostLines, lost_lines
from phasewatch.grains.measurement import Measurement, grid_of
from phasewatch.io.ebsd.iron import phases_with_role
from phasewatch.kernels import kernel
from phasewatch.metallography.counting import count_grains, field_sizes
from phasewatch.metallography.layout import NOT_A_GRAIN, Layout
from phasewatch.metallography.lines import count_crossings
from phasewatch.metallography.summary import FieldSize
from phasewatch.parallel import side_by_side
from phasewatch.parents.grouping import Grouped, group_laths
from phasewatch.parents.groups import NONE, Grouping
from phasewatch.parents.laths import AUSTENITE, LATH, Laths, find_laths
from phasewatch.parents.summary import NO_PARENTS, FieldParents, has_laths

_LEAST_CERTAIN_SHARE = 0.5
"""Textured ferrite that is named bainite reaches a fifth by chance."""
_MOST_MISFIT_DEG = 8.0
_KIND_OF = np.zeros(len(Constituent), np.uint8)
_KIND_OF[[Constituent.BAINITE, Constituent.MARTENSITE, Constituent.AUSTENITE]] = LATH, LATH, AUSTENITE


@dataclass(frozen=True)
class Parents:
    """The maps are (rows, columns). Bainite and martensite have numbers from 1, and the rest has 0."""

    summary: FieldParents
    _grouped: Grouped
    _piece_map: NDArray[np.int32]
    _grain_map: NDArray[np.int32]
    _is_lath: NDArray[np.bool_]

    @cached_property
    def parent_map(self) -> NDArray[np.int32]:
        """Twins are kept apart."""
        return self._mapped(self._grouped.parent)

    @cached_property
    def grain_map(self) -> NDArray[np.int32]:
        """Twins are merged."""
        return self._mapped(self._grouped.grain[self._grouped.parent])

    @cached_property
    def packet_map(self) -> NDArray[np.int32]:
        return self._mapped(self._grouped.packet)

    @property
    def orientations(self) -> NDArray[np.float32]:
        """(parents, 4) quaternions. Row 0 is of parent 1."""
        return self._grouped.orientation

    @property
    def is_certain(self) -> NDArray[np.bool_]:
        """(parents,) where not, the laths belong together, but would fit another orientation too."""
        return self._grouped.is_certain

    @property
    def relationship(self) -> NDArray[np.float32]:
        """The fitted quaternion from a lath's crystal axes to its parent's."""
        return self._grouped.relationship

    def planes_at(self, cells: NDArray[np.intp]) -> NDArray[np.int32]:
        """Give the close-packed plane, 0 to 3, of the packet nearest to each of these flat indices."""
        return self._grouped.plane[self._piece_map.take(cells)]

    def owners_at(self, cells: NDArray[np.intp], twins_merged: bool) -> NDArray[np.int32]:
        """Give the grain or parent that each is counted in, also in ferrite. What is not steel has NONE."""
        owner = self._grouped.grain[self._grouped.parent] if twins_merged else self._grouped.parent
        return np.append(owner, np.int32(NONE))[self._piece_map.take(cells)]

    def _mapped(self, grouping: Grouping) -> NDArray[np.int32]:
        is_lath = np.append(self._is_lath, False)[self._grain_map]
        return (grouping + np.int32(1))[self._piece_map] * is_lath


def reconstruct(measurement: Measurement, labelling: Labelling) -> Parents | None:
    """Find the parents. None if the map has few laths, or what is named so shows no variants of parents."""
    scan, grains = measurement.scan, measurement.grains
    percent = labelling.tally(grains.points).percent
    if not has_laths(percent):
        return None
    is_bcc, is_fcc = (phases_with_role(scan.phases, measurement.settings, role) for role in ("bcc", "fcc"))
    of_region, of_phase = _KIND_OF[labelling.label], (LATH * is_bcc + AUSTENITE * is_fcc).astype(np.uint8)
    kind = _kinds(grains.grain_map.reshape(-1), scan.phase.reshape(-1), of_region, of_phase)
    found = find_laths(grid_of(scan), scan.euler_rad, kind.reshape(scan.phase.shape))
    if found is None or (grouped := group_laths(found[0])) is None:
        return None

    laths, piece_map = found
    lath_points = laths.points * ~laths.is_austenite
    is_certain = grouped.is_certain[grouped.parent] & (grouped.misfit_deg < _MOST_MISFIT_DEG)
    certain_share = float(lath_points[is_certain].sum() / max(lath_points.sum(), 1))
    if certain_share < _LEAST_CERTAIN_SHARE:
        return None
    points = _keep_steel(piece_map, grains.grain_map.reshape(-1), ~labelling.excluded, len(laths.points))
    piece_map, nothing = piece_map.reshape(scan.phase.shape), np.zeros(len(points), np.uint8)
    grid = scan.step_x_um, scan.step_y_um, scan.hexagonal
    layout = Layout(piece_map, ("", "none"), nothing, points, points, lost_lines(scan.is_indexed), *grid)
    lath_share = (percent["bainite"] + percent["martensite"] + percent["austenite"]) / (
        100 - percent["unresolved"]
    )
    sizes = side_by_side(
        piece_map.size,
        partial(_sized, layout, grouped.grain[grouped.parent], 1.0),
        partial(_sized, layout, grouped.packet, lath_share),
    )
    summary = FieldParents(
        certain_share, _median_misfit_deg(laths, grouped, is_certain), scan.point_area_um2, *sizes
    )
    return Parents(summary, grouped, piece_map, grains.grain_map, of_region == LATH)


def summary_of(parents: Parents | None) -> FieldParents:
    return parents.summary if parents else NO_PARENTS


def _median_misfit_deg(laths: Laths, grouped: Grouped, is_certain: NDArray[np.bool_]) -> float:
    """By area, in steps of a hundredth of a degree."""
    pieces = np.flatnonzero(is_certain & ~laths.is_austenite)
    misfit_deg = grouped.misfit_deg[pieces] / np.sqrt(laths.sharpness[pieces])
    below = np.bincount(np.rint(100 * misfit_deg).astype(np.intp), laths.points[pieces]).cumsum()
    return int(np.searchsorted(below, below[-1] / 2)) / 100


def _sized(layout: Layout, grouping: Grouping, own_share: float) -> FieldSize | None:
    """own_share is how much of the area around the pieces is theirs."""
    lowest = np.full(grouping.max() + 2, NOT_A_GRAIN, np.int32)
    members = np.flatnonzero(grouping != NONE)[::-1]
    lowest[grouping[members]] = members
    layout = layout._replace(grain_of=lowest[grouping])
    counted = count_grains(layout)
    counted = counted._replace(points=own_share * counted.points)
    return field_sizes(layout, counted, count_crossings(_every_second_line(layout)), [0.0]).get("")


def _every_second_line(layout: Layout) -> Layout:
    """Reconstructed outlines are ragged by a point, which would add crossings and shorten the intercepts."""
    return layout._replace(
        regions=layout.regions[::2, ::2].copy(),
        lost=LostLines(*(lines[::2].copy() for lines in layout.lost)),
        step_x_um=2 * layout.step_x_um,
        step_y_um=2 * layout.step_y_um,
        hexagonal=False,
    )


@kernel
def _kinds(
    grain_map: NDArray[np.int32],
    phase: NDArray[np.uint8],
    of_region: NDArray[np.uint8],
    of_phase: NDArray[np.uint8],
) -> NDArray[np.uint8]:
    """A point has its region's kind only if it was indexed as such, so false solutions have none."""
    kind = np.zeros(len(phase), np.uint8)
    for point in range(len(phase)):
        if grain_map[point] >= 0:
            kind[point] = of_region[u64(grain_map[point])] & of_phase[phase[point]]
    return kind


@kernel
def _keep_steel(
    piece_map: NDArray[np.int32], grain_map: NDArray[np.int32], is_steel: NDArray[np.bool_], pieces: int
) -> NDArray[np.int32]:
    """Take what is not steel out of the piece map, and count each piece's points."""
    points = np.zeros(pieces, np.int32)
    for point in range(len(piece_map)):
        if grain_map[point] >= 0 and is_steel[u64(grain_map[point])]:
            points[u64(piece_map[point])] += 1
        else:
            piece_map[point] = NONE
    return points
