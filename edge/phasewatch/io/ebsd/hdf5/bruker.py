"""Bruker's .h5, from ESPRIT."""

from dataclasses import replace
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from phasewatch.io.acquisition import stated_acquisition
from phasewatch.io.ebsd.assembly import assemble
from phasewatch.io.ebsd.ebsd_map import EbsdMap
from phasewatch.io.ebsd.grid import StatedGrid
from phasewatch.io.ebsd.hdf5.datasets import (
    columns,
    flat_values,
    mark_unwritten_tail,
    member,
    number,
    numbered_groups,
    numbers,
    required,
    text,
)
from phasewatch.io.ebsd.header import DeclaredPhases, Header
from phasewatch.io.ebsd.points import OXFORD_DEGREES, PHASE, PHI, PHI1, PHI2, QUALITY, X, Y, points_from
from phasewatch.io.ebsd.symmetry import declared_phase

_REQUIRED = {PHI1: "phi1", PHI: "PHI", PHI2: "phi2", PHASE: "Phase"}
_CELL_NUMBERS = ("EBSD/SEM/I{}", "EBSD/SEM/SEM I{}", "SEM/I{}", "SEM/SEM I{}", "EBSD/Data/{} BEAM")


def read_bruker(scan: h5py.Group) -> list[EbsdMap]:
    """Read the map of a group that holds EBSD."""
    header, data = required(scan, "EBSD/Header"), required(scan, "EBSD/Data")
    grid = StatedGrid.of(*(number(header, name) for name in ("NCOLS", "NROWS", "XSTEP", "YSTEP")))
    datasets = {column: required(data, name) for column, name in _REQUIRED.items()}
    datasets[QUALITY] = member(data, "RadonQuality")
    datasets[X], datasets[Y] = (member(scan, *(path.format(axis) for path in _CELL_NUMBERS)) for axis in "XY")
    values = columns(datasets)
    x, y = values.pop(X, None), values.pop(Y, None)
    points = mark_unwritten_tail(points_from(values, OXFORD_DEGREES))

    if not (grid.step_x_um or grid.step_y_um):
        across, down = (
            (grid.columns, grid.rows) if x is None or y is None else map(len, map(np.unique, (x, y)))
        )
        steps = _step_um(member(data, "X SAMPLE"), across), _step_um(member(data, "Y SAMPLE"), down)
        grid = StatedGrid.of(grid.columns, grid.rows, *steps)
    if x is not None and y is not None and not _need_no_placing(x, y, grid):
        points.positions_um = x.astype(np.float32), y.astype(np.float32)
        if len(x) != grid.points:  # a region of the grid, whose size is then no promise
            grid = replace(grid, columns=0, rows=0)
    acquisition = stated_acquisition(
        voltage_kv=number(header, "KV"), tilt_deg=number(header, "SampleTilt", "Sample Tilt")
    )
    stated = Header("bruker-h5", _phases(header), grid, positions_are_cells=True, acquisition=acquisition)
    return [assemble(points, stated)]


def _need_no_placing(x: NDArray[Any], y: NDArray[Any], grid: StatedGrid) -> bool:
    """Whether the cell numbers fill the grid row by row, or are placeholders that are all the same."""
    if len(x) != grid.points or not len(x):
        return False
    x, y = x.reshape(grid.rows, grid.columns), y.reshape(grid.rows, grid.columns)
    rising = (x[0, 1:] >= x[0, :-1]).all() and (y[1:, 0] >= y[:-1, 0]).all()
    return bool(rising and (x == x[0]).all() and (y == y[:, :1]).all())


def _step_um(positions_um: h5py.Dataset | None, cells: int) -> float | None:
    if positions_um is None or not positions_um.size or cells < 2:
        return None
    return float(f"{np.ptp(flat_values(positions_um)) / (cells - 1):.6g}")


def _phases(header: h5py.Group) -> DeclaredPhases:
    phases = {}
    for position, group in numbered_groups(member(header, "Phases")).items():
        space_group = number(group, "IT") or number(group, "SpaceGroup")
        symbol = "" if space_group else text(group, "SpaceGroup")
        lattice = numbers(group, "LatticeConstants", 6)
        phases[position] = declared_phase(
            text(group, "Name"), symbol, lattice, space_group, text(group, "Formula")
        )
    return phases
