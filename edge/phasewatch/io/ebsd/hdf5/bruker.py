"""Bruker's .h5."""

from dataclasses import replace

import h5py
import numpy as np

from phasewatch.io.ebsd.assembly import DeclaredPhases, Header, assemble
from phasewatch.io.ebsd.ebsd_map import EbsdMap
from phasewatch.io.ebsd.grid import StatedGrid
from phasewatch.io.ebsd.hdf5.datasets import columns, member, number, numbers, required, subgroups, text
from phasewatch.io.ebsd.points import OXFORD_DEGREES, PHASE, PHI, PHI1, PHI2, QUALITY, X, Y, points_from
from phasewatch.io.ebsd.symmetry import declared_phase

_REQUIRED = {PHI1: "phi1", PHI: "PHI", PHI2: "phi2", PHASE: "Phase"}


def read_bruker(header: h5py.Group, data: h5py.Group) -> EbsdMap:
    grid = StatedGrid.of(*(number(header, name) for name in ("NCOLS", "NROWS", "XSTEP", "YSTEP")))
    datasets = {column: required(data, name) for column, name in _REQUIRED.items()}
    datasets[QUALITY] = member(data, "RadonQuality")
    sem = member(data.parent, "SEM") or member(data.parent.parent, "SEM")
    if sem and member(sem, "IX", "SEM IX") is not None:
        datasets[X], datasets[Y] = required(sem, "IX", "SEM IX"), required(sem, "IY", "SEM IY")
    values = columns(datasets)
    if X in values:
        # The cell numbers place a region that is smaller than the grid, which is then no promise of size.
        values[X], values[Y] = values[X] * np.float32(grid.step_x_um), values[Y] * np.float32(grid.step_y_um)
        if len(values[X]) != grid.points:
            grid = replace(grid, columns=0, rows=0)
    points = points_from(values, OXFORD_DEGREES)
    return assemble(points, Header("bruker-h5", _phases(header), grid))


def _phases(header: h5py.Group) -> DeclaredPhases:
    phases = {}
    for name, group in subgroups(member(header, "Phases")):
        lattice, formula = numbers(group, "LatticeConstants"), text(group, "Formula")
        phases[int(name)] = declared_phase(text(group, "Name"), "", lattice, number(group, "IT"), formula)
    return phases
