"""The last step of every reader: points and a header become a checked EbsdMap."""

import functools
from dataclasses import replace
from typing import Any

from phasewatch.errors import Unfinished
from phasewatch.io.ebsd.completeness import header_fits, rows_are_missing, unreached_tail
from phasewatch.io.ebsd.ebsd_map import ABSENT, EbsdMap
from phasewatch.io.ebsd.grid import PointGrid, StatedGrid, find_grid, stated_raster
from phasewatch.io.ebsd.header import Header
from phasewatch.io.ebsd.holes import mark_holes_unindexed
from phasewatch.io.ebsd.numbering import number_phases
from phasewatch.io.ebsd.points import Points, check_size
from phasewatch.io.ebsd.sanity import check_map, check_step
from phasewatch.parallel import in_threads_if_large


def assemble(points: Points, header: Header) -> EbsdMap:
    """Place the points on their grid, and check the map. The points' arrays become the map's."""
    count, stated, warnings = len(points.number), header.grid, list(header.warnings)
    if not count or (points.number[0] == ABSENT and points.number.min() == ABSENT):
        raise Unfinished("the file holds no measured point; it may still be being written")
    grid = _grid_of(points, header, warnings)
    check_step(grid.step_x_um, grid.step_y_um)
    points.positions_um = None
    if not stated.odd_row_columns and grid.odd_row_columns == stated.columns - 1 == grid.columns - 1:
        stated = replace(stated, odd_row_columns=grid.odd_row_columns)
    phases, numbering_warnings = number_phases(points, header)
    warnings += numbering_warnings

    fits = header_fits(stated, grid, count)
    unreached = unreached_tail(points.number, grid.columns)
    cut = points.cut and not (fits and count == stated.points)
    partial = cut or unreached > 0 or rows_are_missing(stated if fits else None, grid, count)
    if fits:
        check_size(stated.points)
    elif stated.points:
        warnings.append(
            f"the header states {stated.columns} x {stated.rows} points, but the coordinates give "
            f"{grid.columns} x {grid.rows}; the coordinates were used"
        )
    if partial:
        present = count - unreached
        share = f" of {stated.points:,} ({present * 100 // stated.points} %)" if fits else ""
        warnings.append(f"the scan is incomplete: it has {present:,}{share} points")
    if stated.step_x_um and abs(stated.step_x_um / grid.step_x_um - 1) > 0.01:
        warnings.append(
            f"the header's step is {stated.step_x_um:g} µm; the coordinates' {grid.step_x_um:g} was used"
        )

    layers: list[tuple[Any, int]] = [(points.euler_rad, 0), (points.number, ABSENT), (points.quality, 0)]
    copied_points = 0 if grid.is_filled_in_order(count) else count
    euler, phase, *quality = in_threads_if_large(
        copied_points, (functools.partial(grid.spread, *each) for each in layers if each[0] is not None)
    )
    scan = EbsdMap(
        euler_rad=euler,
        phase=phase,
        quality=quality[0] if quality else None,
        phases=phases,
        step_x_um=grid.step_x_um,
        step_y_um=grid.step_y_um,
        hexagonal=grid.hexagonal,
        points=count,
        stated_points=stated.points if fits else None,
        partial=partial,
        filled_points=points.filled,
        file_format=header.file_format,
        warnings=tuple(warnings),
        acquisition=header.acquisition,
        euler_to_map_deg=header.euler_to_map_deg,
    )
    check_map(scan)
    return scan if grid.cells is None else mark_holes_unindexed(scan, grid.cells)


def _grid_of(points: Points, header: Header, warnings: list[str]) -> PointGrid:
    stated = header.grid
    if not points.positions_um:
        return stated_raster(stated, len(points.number))
    grid = find_grid(*points.positions_um, StatedGrid() if header.positions_are_cells else stated)
    if not header.positions_are_cells:
        is_counted = grid.step_x_um == 1 and grid.step_y_um in (1, stated.step_y_um)
        if not (is_counted and grid.columns == stated.columns and stated.step_x_um not in (0, 1)):
            return grid
        warnings.append(
            f"the positions count points, so the header's step of {stated.step_x_um:g} µm was used"
        )
    step_x, step_y = stated.step_x_um or stated.step_y_um, stated.step_y_um or stated.step_x_um
    first_y_um = grid.first_y_um / (grid.step_y_um or 1) * step_y
    return replace(grid, step_x_um=step_x, step_y_um=step_y, first_y_um=first_y_um)
