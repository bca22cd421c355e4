"""What each region's boundary is made of.

Variants of one austenite grain never meet at 21 to 47 degrees, and most random pairs do. That tells
bainite and martensite from ferrite and pearlite, so angles count only between grains of one phase.
"""

from typing import NamedTuple

import numpy as np
from numpy import float32 as f32
from numpy import uint64 as u64
from numpy.typing import NDArray

from phasewatch.grains.adjacency import Adjacency
from phasewatch.grains.orientations import cubic_disorientation_deg, disorientation_deg, dot, quaternion_at
from phasewatch.grains.runs import for_regions
from phasewatch.grains.symmetry import CUBIC_ORDER, Symmetries
from phasewatch.grains.variants import References, misfit_deg, variant_references
from phasewatch.kernels import inline, kernel

LOW_BELOW_DEG = 15
RANDOM_FROM_DEG, RANDOM_TO_DEG = 21, 47
HIGH_ABOVE_DEG = 50
PARENT_DEG, PARENT_WITHIN_DEG = 43.5, 3.5
VARIANT_MISFIT_DEG, UNDECIDED_MISFIT_DEG, UNRELATED_MISFIT_DEG = 2.0, 5.0, 8.0
_NO_VARIANTS_DEG = (29.5, 39.0)  # these angles are further than UNRELATED_MISFIT_DEG from any pair


class Boundary(NamedTuple):
    """Each is (regions,). The shares from low_share on are of the boundary with the same phase."""

    length: NDArray[np.float32]
    same_phase_share: NDArray[np.float32]
    austenite_share: NDArray[np.float32]
    parent_share: NDArray[np.float32]
    """Austenite at the angle that a variant makes with the grain that it grew from."""
    misorientation_deg: NDArray[np.float32]
    low_share: NDArray[np.float32]
    random_share: NDArray[np.float32]
    high_share: NDArray[np.float32]
    variant_share: NDArray[np.float32]
    """High-angle boundary with the angle and axis of two variants. It fades out by UNDECIDED_MISFIT_DEG."""
    unrelated_share: NDArray[np.float32]
    """High-angle boundary far from any such pair. It fades in from UNDECIDED_MISFIT_DEG."""


class ContactKinds(NamedTuple):
    """Each is (contacts,)."""

    same_phase: NDArray[np.bool_]
    """Both are grains of one phase."""
    sibling: NDArray[np.bool_]
    """And they could be variants of one austenite grain."""


def measure_boundaries(
    adjacency: Adjacency,
    phase: NDArray[np.uint8],
    is_austenite: NDArray[np.bool_],
    orientation: NDArray[np.float32],
    symmetries: Symmetries,
    first_dark: int,
) -> tuple[Boundary, ContactKinds]:
    """Measure the angles between the regions' (4, regions) mean orientations, which are zero for islands.

    Dark areas count as the edge of the map.
    """
    boundary = np.empty((len(Boundary._fields), len(phase)), np.float32)
    kinds = ContactKinds(*np.empty((len(ContactKinds._fields), len(adjacency.length)), bool))
    for_regions(
        _measure,
        len(phase),
        adjacency,
        phase,
        is_austenite,
        orientation,
        symmetries,
        first_dark,
        variant_references(),
        boundary,
        kinds,
    )
    return Boundary(*boundary), kinds


@kernel
def _measure(
    start: int,
    stop: int,
    adjacency: Adjacency,
    phase: NDArray[np.uint8],
    is_austenite: NDArray[np.bool_],
    orientation: NDArray[np.float32],
    symmetries: Symmetries,
    first_dark: int,
    references: References,
    out: NDArray[np.float32],
    kinds: ContactKinds,
) -> None:
    for region in range(start, stop):
        own, is_cubic = quaternion_at(orientation, region), symmetries.order[phase[region]] == CUBIC_ORDER
        whole = same = austenite = parent = angle_sum = low = random = high = variant = unrelated = f32(0)
        for contact in range(u64(adjacency.first[region]), u64(adjacency.first[region + 1])):
            other = u64(adjacency.neighbour[contact])
            is_steel = f32(other < first_dark)
            length = adjacency.length[contact] * is_steel
            theirs = quaternion_at(orientation, other)
            if is_cubic:
                angle_deg = cubic_disorientation_deg(own, theirs)
            else:
                angle_deg = disorientation_deg(own, theirs, symmetries, phase[region])
            oriented = length * f32(dot(own, own) * dot(theirs, theirs) > 0)
            counted = oriented * f32(phase[other] == phase[region])
            at_random = counted * f32((angle_deg >= RANDOM_FROM_DEG) & (angle_deg <= RANDOM_TO_DEG))
            whole, same, random = whole + length, same + counted, random + at_random
            austenite += length * f32(is_austenite[other])
            parent += oriented * f32(is_austenite[other] & (abs(angle_deg - PARENT_DEG) < PARENT_WITHIN_DEG))
            angle_sum += counted * angle_deg
            low += counted * f32(angle_deg < LOW_BELOW_DEG)
            high += counted * f32(angle_deg > HIGH_ABOVE_DEG)
            if is_cubic and counted > 0 and angle_deg >= LOW_BELOW_DEG:
                misfit = f32(UNRELATED_MISFIT_DEG)
                if not _NO_VARIANTS_DEG[0] < angle_deg < _NO_VARIANTS_DEG[1]:
                    misfit = misfit_deg(own, theirs, references)
                variant += counted * _ramp(misfit, UNDECIDED_MISFIT_DEG, VARIANT_MISFIT_DEG)
                unrelated += counted * _ramp(misfit, UNDECIDED_MISFIT_DEG, UNRELATED_MISFIT_DEG)
            kinds.same_phase[contact], kinds.sibling[contact] = counted > 0, counted > at_random
        of_whole, of_same = f32(1) / max(whole, f32(1)), f32(1) / max(same, f32(1))
        out[0, region] = whole  # the rows are Boundary's fields; ten arrays would take long to compile
        for row, part in enumerate((same, austenite, parent), 1):
            out[row, region] = part * of_whole
        for row, part in enumerate((angle_sum, low, random, high, variant, unrelated), 4):
            out[row, region] = part * of_same


@inline
def _ramp(value: f32, none_at: float, full_at: float) -> f32:
    return min(max((value - f32(none_at)) * f32(1 / (full_at - none_at)), f32(0)), f32(1))
