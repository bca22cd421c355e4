"""A labelled map as Oxford's .ctf or EDAX's .ang."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phasewatch.analysis import EbsdAnalysis
from phasewatch.errors import Refusal
from phasewatch.files import OWN_MARK, replacing
from phasewatch.io.ebsd.ebsd_map import ABSENT, EbsdMap
from phasewatch.io.ebsd.number_rows import NumberColumn, format_rows
from phasewatch.io.ebsd.text_headers import (
    ang_header,
    band_contrast,
    ctf_header,
    has_short_rows,
    positions_um,
)
from phasewatch.reports.maps.conventions import angles_for, surface_deg
from phasewatch.reports.maps.parent_files import with_parents
from phasewatch.reports.maps.phase_map import phase_map

_NO_SOLUTION, _NOT_ANALYSED = 3, 5
"""Oxford's error codes."""
_DECIMALS = 6


def write_ctf(analysis: EbsdAnalysis, path: Path, of_parents: bool = False) -> None:
    """Write a .ctf. A point without a measured orientation keeps the error code for "no solution"."""
    if analysis.measurement.scan.hexagonal:
        raise Refusal("A .ctf cannot hold this map's hexagonal grid. Give a file name that ends in .ang.")
    scan, measured = _with_rounded_steps(analysis, of_parents)
    named = scan.is_indexed
    euler_deg = np.degrees(angles_for(scan, "ctf")) * named[..., None]
    error = np.select([scan.phase == ABSENT, ~(measured & named)], [_NOT_ANALYSED, _NO_SOLUTION])
    columns = [scan.phase * named, *positions_um(scan), 0, error, *np.moveaxis(euler_deg, -1, 0)]
    header = ctf_header(scan, OWN_MARK, surface_deg(scan))
    _write(path, header, [*columns, 0, band_contrast(scan), 0], np.ones_like(named), "\t")


def write_ang(analysis: EbsdAnalysis, path: Path, of_parents: bool = False) -> None:
    """Write an .ang. The confidence index is 1 for a measured orientation and 0 for one that is filled in."""
    scan, measured = _with_rounded_steps(analysis, of_parents)
    named = scan.is_indexed
    euler_rad = np.where(named[..., None], angles_for(scan, "ang"), np.float32(4 * np.pi))
    columns = [
        *np.moveaxis(euler_rad, -1, 0),
        *positions_um(scan),
        0 if scan.quality is None else scan.quality,
    ]
    columns += [np.where(named, measured, -1), scan.phase * named, 0, 0]
    in_grid = np.ones_like(named)
    in_grid[1::2, -1] = not has_short_rows(scan)
    _write(path, [f"# {OWN_MARK}", *ang_header(scan)], columns, in_grid, " ")


def _with_rounded_steps(analysis: EbsdAnalysis, of_parents: bool) -> tuple[EbsdMap, NDArray[np.bool_]]:
    """Programs find the grid from the positions, so those must be exact multiples of the printed steps."""
    scan, measured = with_parents(analysis, *phase_map(analysis)) if of_parents else phase_map(analysis)
    step_x_um, step_y_um = (round(float(f"{step:g}"), _DECIMALS) for step in (scan.step_x_um, scan.step_y_um))
    return replace(scan, step_x_um=step_x_um, step_y_um=step_y_um), measured


def _write(
    path: Path, header: list[str], columns: list[Any], kept: NDArray[np.bool_], separator: str
) -> None:
    """A column is an array of the map's shape, or one whole number for all points."""
    numbers = [NumberColumn(each, _DECIMALS * (each.dtype.kind == "f")) for each in map(np.asarray, columns)]
    with replacing(path) as draft, draft.open("wb") as file:
        file.writelines(f"{each}\r\n".encode() for each in header)
        file.writelines(format_rows(numbers, kept, separator))
