"""Tells a scan that stopped early from a stale header, a sparse export or an irregular area."""

import numpy as np
from numpy.typing import NDArray

from phasewatch.io.ebsd.ebsd_map import ABSENT
from phasewatch.io.ebsd.grid import PointGrid, StatedGrid


def header_fits(stated: StatedGrid, grid: PointGrid, count: int) -> bool:
    """Tell whether the points are all or part of the grid that the header states."""
    if not stated.points or count > stated.points:
        return False
    if count == stated.points:
        return True
    if grid.cells is None:
        return grid.columns == stated.columns or (grid.rows == 1 and grid.columns < stated.columns)
    same_step = not stated.step_x_um or abs(stated.step_x_um / grid.step_x_um - 1) < 0.02
    return same_step and grid.rows <= stated.rows and grid.columns <= stated.columns + grid.hexagonal


def rows_are_missing(stated: StatedGrid | None, grid: PointGrid, count: int) -> bool:
    """Tell whether a file ends early. stated is a header that fits, if there is one."""
    if stated and count == stated.points:
        return False
    if grid.cells is None:
        return stated is not None or count % (grid.columns + grid.odd_row_columns) not in (0, grid.columns)
    if stated is None:
        return False
    descents = np.count_nonzero(np.diff(grid.cells) < 0)
    if not descents:  # A sparse export in order is whole if it reaches the last row.
        return stated.rows not in (grid.rows, grid.rows + round(grid.first_y_um / grid.step_y_um))
    if grid.rows < stated.rows or grid.columns < stated.columns:
        return True
    # A sparse export has holes all over. A cut file that is out of order has one or two, or no order.
    holes = np.count_nonzero(np.diff(np.sort(grid.cells)) > 1 + grid.hexagonal)
    return bool(holes <= 2 or descents > count / 4)


def unreached_tail(number: NDArray[np.uint8], columns: int) -> int:
    """Count the last placeholders if they show a stopped scan. Gives 0 if they only outline its area."""
    if number[-1] != ABSENT:
        return 0
    measured = number != ABSENT
    tail = int(measured[::-1].argmax())
    return tail if measured[:-tail].all() or (tail > 2 * columns and measured[:columns].any()) else 0
