"""A labelled map as a map of phases, which is the only form that other EBSD programs know."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import distance_transform_edt

from phasewatch.analysis import EbsdAnalysis
from phasewatch.constituents.names import NOT_STEEL, Constituent, LegendEntry
from phasewatch.grains.grains import NO_GRAIN
from phasewatch.io.ebsd.ebsd_map import ABSENT, UNINDEXED, EbsdMap, Phase
from phasewatch.rendering.ipf import CUBIC
from phasewatch.text import printable

_IRON = {
    "bcc": Phase("", "m-3m", (2.866,) * 3, 229),
    "fcc": Phase("", "m-3m", (3.6,) * 3, 225),
}


def phase_map(analysis: EbsdAnalysis) -> tuple[EbsdMap, NDArray[np.bool_]]:
    """Give each constituent and class a phase, and also say which points have a measured orientation.

    What is not steel becomes unindexed, so each phase's share of the indexed points is our percentage.
    """
    scan, grains, labelling = analysis.measurement.scan, analysis.measurement.grains, analysis.labelling
    # Other phases stay apart, since each has its own symmetry.
    crystal = np.where(labelling.label == Constituent.OTHER, grains.phase, UNINDEXED)
    kinds, kind_of_region = np.unique(np.column_stack([labelling.code, crystal]), axis=0, return_inverse=True)
    phases = tuple(
        _phase(labelling.legend[code], scan.phases[number - 1] if number else None)
        for code, number in kinds.tolist()
        if code != NOT_STEEL
    )
    region_phase = np.where(labelling.excluded, UNINDEXED, kind_of_region + 1).astype(np.uint8)
    phase = np.where(grains.grain_map == NO_GRAIN, np.uint8(ABSENT), region_phase[grains.grain_map])
    measured = scan.is_indexed
    euler_rad = _filled_orientations(scan.euler_rad, measured, grains.grain_map)
    return replace(scan, euler_rad=euler_rad, phase=phase, phases=phases), measured


def _phase(entry: LegendEntry, indexed_as: Phase | None) -> Phase:
    name = f"{entry.name} ({indexed_as.name})" if indexed_as else entry.name
    if not (name[0].isascii() and name[0].isalnum()):  # orix would not find the name
        name = f"{entry.constituent.key} {name}"
    crystal = indexed_as or _IRON[entry.constituent.crystal or "bcc"]
    # Without a formula, since orix would show that in place of the name.
    return replace(crystal, name=printable(name), formula="", lattice_angstrom=_lattice_angstrom(crystal))


def _lattice_angstrom(crystal: Phase) -> tuple[float, float, float]:
    """MTEX refuses a lattice that is missing or that contradicts the symmetry."""
    a, b, c = crystal.lattice_angstrom or (1, 1, 1)
    if crystal.laue in ("-1", "2/m", "mmm"):
        return a, b, c
    return a, a, a if crystal.laue in CUBIC else c


def _filled_orientations(
    euler_rad: NDArray[np.float32], measured: NDArray[np.bool_], grain_map: NDArray[np.int32]
) -> NDArray[np.float32]:
    """Give each unindexed point the orientation of a measured point of its grain, the nearest if it can.

    In a region with no measured point, each takes that of the nearest measured point outside it.
    """
    if measured.all() or not measured.any():
        return euler_rad
    nearest = distance_transform_edt(~measured, return_distances=False, return_indices=True)
    source, regions = np.ravel_multi_index(nearest, measured.shape).ravel(), grain_map.ravel()
    own_point = np.full(regions.max() + 2, -1)  # the last stands for NO_GRAIN
    own_point[regions[measured.ravel()]] = np.flatnonzero(measured)
    from_neighbour = (regions[source] != regions) & (own_point[regions] >= 0)
    source[from_neighbour] = own_point[regions[from_neighbour]]
    return euler_rad.reshape(-1, 3)[source].reshape(euler_rad.shape)
