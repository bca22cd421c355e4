"""Oxford's .h5oina. The raw map is read, never the cleaned one under Data Processing."""

import h5py
import numpy as np

from phasewatch.io.ebsd.assembly import DeclaredPhases, Header, assemble
from phasewatch.io.ebsd.ebsd_map import ABSENT, EbsdMap
from phasewatch.io.ebsd.grid import StatedGrid
from phasewatch.io.ebsd.hdf5.datasets import columns, member, number, numbers, required, subgroups, text
from phasewatch.io.ebsd.points import PHASE, PHI1, QUALITY, STATUS, STRANGE, Points, check_size
from phasewatch.io.ebsd.symmetry import declared_phase

_NOT_ANALYSED, _REPLACED = 0, 7


def read_oxford(header: h5py.Group, data: h5py.Group) -> EbsdMap:
    grid = StatedGrid.of(*(number(header, name) for name in ("X Cells", "Y Cells", "X Step", "Y Step")))
    check_size(grid.points)
    datasets = {PHI1: required(data, "Euler"), PHASE: required(data, "Phase"), STATUS: member(data, "Error")}
    read = columns({**datasets, QUALITY: member(data, "Band Contrast", "Pattern Quality")})
    euler, phase = read[PHI1].astype(np.float32, copy=False), read[PHASE]
    quality, error = read.get(QUALITY), read.get(STATUS)
    if phase.dtype != np.uint8 or phase.max(initial=0) > STRANGE:
        phase = np.nan_to_num(phase.astype(np.float32)).clip(0, STRANGE).astype(np.uint8)

    # Outside an irregular area the angles are NaN; cells that a stopped scan never reached are not analysed.
    unsolved = np.flatnonzero(phase == 0)
    absent = np.isnan(euler[unsolved, 0])
    if error is not None and error.any():
        unvisited = error[unsolved] == _NOT_ANALYSED
        absent = unvisited if quality is None else unvisited & (absent | ~(quality[unsolved] > 0))
    phase[unsolved[absent]] = ABSENT
    filled = 0 if error is None else int(np.count_nonzero(error == _REPLACED))
    points = Points(euler, phase, None if quality is None else quality.astype(np.float32), filled=filled)
    return assemble(points, Header("h5oina", _phases(header), grid))


def _phases(header: h5py.Group) -> DeclaredPhases:
    phases = {}
    for name, group in subgroups(member(header, "Phases")):
        angles = [angle and np.degrees(angle) for angle in numbers(group, "Lattice Angles")]
        lattice = [*numbers(group, "Lattice Dimensions"), *angles]
        code, space_group = text(group, "Laue Group"), number(group, "Space Group")
        phases[int(name)] = declared_phase(text(group, "Phase Name"), code, lattice, space_group)
    return phases
