"""EDAX's .h5 and .oh5, from OIM 7 and 8."""

import h5py

from phasewatch.io.ebsd.assembly import DeclaredPhases, Header, assemble
from phasewatch.io.ebsd.ebsd_map import EbsdMap
from phasewatch.io.ebsd.grid import StatedGrid
from phasewatch.io.ebsd.hdf5.datasets import columns, member, number, required, subgroups, text
from phasewatch.io.ebsd.points import (
    EDAX_RADIANS,
    PHASE,
    PHI,
    PHI1,
    PHI2,
    QUALITY,
    STATUS,
    X,
    Y,
    points_from,
    without_placeholders,
)
from phasewatch.io.ebsd.symmetry import declared_phase

_REQUIRED = {
    PHI1: "Phi1",
    PHI: "Phi",
    PHI2: "Phi2",
    X: "X Position",
    Y: "Y Position",
    PHASE: "Phase",
    STATUS: "CI",
}
_LATTICE = ("a", "b", "c", "alpha", "beta", "gamma")


def read_edax(header: h5py.Group, data: h5py.Group) -> EbsdMap:
    phases = _phases(header)
    datasets = {column: required(data, name) for column, name in _REQUIRED.items()}
    values = columns({**datasets, QUALITY: member(data, "IQ")}, single_phase_is_zero=len(phases) == 1)
    points = without_placeholders(points_from(values, EDAX_RADIANS))
    grid = StatedGrid.of(*(number(header, name) for name in ("nColumns", "nRows", "Step X", "Step Y")))
    return assemble(points, Header("edax-h5", phases, grid, edax=True))


def _phases(header: h5py.Group) -> DeclaredPhases:
    phases = {}
    for name, group in subgroups(member(header, "Phase")):
        lattice = [number(group, f"Lattice Constant {key}") for key in _LATTICE]
        code, formula = text(group, "LGsymID", "Symmetry"), text(group, "Formula")
        phases[int(name)] = declared_phase(
            text(group, "MaterialName"), code, lattice, None, formula, edax=True
        )
    return phases
