"""The .edaxh5 project of EDAX's APEX, in which a map is one table of orientation matrices."""

from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from phasewatch.errors import Refusal
from phasewatch.io.acquisition import stated_acquisition
from phasewatch.io.ebsd.assembly import assemble
from phasewatch.io.ebsd.ebsd_map import EbsdMap
from phasewatch.io.ebsd.frames import EDAX_SETTINGS
from phasewatch.io.ebsd.grid import StatedGrid
from phasewatch.io.ebsd.hdf5.datasets import (
    attribute,
    check_written,
    mark_unwritten_tail,
    member,
    number,
    required,
    text,
)
from phasewatch.io.ebsd.hdf5.edax import edax_phases, specimen_and_site
from phasewatch.io.ebsd.header import Header
from phasewatch.io.ebsd.points import (
    COLUMNS,
    EDAX_RADIANS,
    PHASE,
    PHI,
    PHI1,
    PHI2,
    QUALITY,
    STATUS,
    PointList,
    Points,
    check_size,
)

TABLE = "EBSD/ANG/DATA/DATA"
_FIELDS = {QUALITY: "IQ", STATUS: "CI", PHASE: "Phase"}
_GRID = ("Number Of Columns", "Number Of Rows", "Step X", "Step Y")
_BLOCK = 1 << 15


def read_apex(scan: h5py.Group) -> list[EbsdMap]:
    """Read the map of a group that holds TABLE."""
    sample = required(scan, "Sample")
    grid = StatedGrid.of(*(number(sample, name) for name in _GRID))
    points = mark_unwritten_tail(_read_table(required(scan, TABLE)))
    if "hex" in text(sample, "Grid Type").lower():
        grid = _place_hexagonal(points, grid)
    specimen, site = specimen_and_site(scan)
    acquisition = stated_acquisition(
        identifier=attribute(scan, "Id"),
        voltage_kv=number(scan, "Column/SemKV"),
        tilt_deg=number(sample, "Sample Tilt"),
        stage_mm=[number(scan, f"Stage/{axis}") for axis in "XYZ"],
        specimen=specimen,
        site=site,
    )
    header = Header(
        "edaxh5",
        edax_phases(member(scan, "EBSD/ANG/HEADER/Phase")),
        grid,
        edax=True,
        numbering="from 0",
        acquisition=acquisition,
        euler_to_map_deg=EDAX_SETTINGS.get(int(number(sample, "CoOrdinate System Id") or 0)),
    )
    return [assemble(points, header)]


def _read_table(table: h5py.Dataset) -> Points:
    fields = ["Orientations", *_FIELDS.values()]
    if table.ndim != 1 or not set(fields) <= set(table.dtype.names or ()) or table.dtype.hasobject:
        raise Refusal(f"{table.name} lacks one of the columns {', '.join(fields)}; export an .ang instead")
    check_size(table.size)
    check_written(table)
    points, block = PointList(table.size, EDAX_RADIANS), np.zeros((COLUMNS, _BLOCK), np.float32)
    for start in range(0, table.size, _BLOCK):
        records = table[start : start + _BLOCK]
        count, matrices = len(records), records["Orientations"].reshape(len(records), 3, 3)
        for column, field in _FIELDS.items():
            block[column, :count] = records[field]
        block[[PHI1, PHI, PHI2], :count] = _bunge_angles(matrices)
        has_failed = (matrices[:, 2, 0] == 0) & (matrices[:, 2, 1] == 0) & (matrices[:, 2, 2] == 0)
        block[STATUS, :count][has_failed] = -1
        points.append(block, count)
    return points.finish(_FIELDS)


def _bunge_angles(matrices: NDArray[Any]) -> NDArray[Any]:
    """(3, n) radians from (n, 3, 3) matrices that take the sample's frame to the crystal's."""
    (g11, g12, g13), (_, _, g23), (g31, g32, g33) = np.ascontiguousarray(
        matrices.transpose(1, 2, 0), np.float32
    )
    sine = np.sqrt(g31**2 + g32**2)
    is_upright = sine < 1e-6  # then only the sum of the two turns has a meaning
    phi1 = np.where(is_upright, np.arctan2(g12, g11), np.arctan2(g31, -g32))
    phi2 = np.where(is_upright, 0, np.arctan2(g13, g23))
    angles = np.stack([phi1, np.arctan2(sine, g33), phi2])
    return angles + (angles < 0) * np.float32(2 * np.pi)


def _place_hexagonal(points: Points, grid: StatedGrid) -> StatedGrid:
    """Every second row is shifted by half a step, and is one point short unless the table pads it."""
    count = len(points.number)
    if not grid.points:
        return grid
    pair = 2 * grid.columns - (count != grid.points)
    row_pair, along = np.divmod(np.arange(count), pair)
    is_odd = along >= grid.columns
    x, y = (along - is_odd * (grid.columns - 0.5)) * grid.step_x_um, (2 * row_pair + is_odd) * grid.step_y_um
    points.positions_um = x.astype(np.float32), y.astype(np.float32)
    return StatedGrid.of(grid.columns, grid.rows, grid.step_x_um, grid.step_y_um, pair - grid.columns)
