"""Who neighbours whom on square and hexagonal grids.

Directions 0 to 2 lead back in reading order: left, up, and on a hexagonal grid the second point above.
Adding the number of those gives each one's opposite.
"""

from typing import NamedTuple

import numpy as np

from phasewatch.kernels import inline

OUTSIDE = -1


class Grid(NamedTuple):
    rows: int
    columns: int
    hexagonal: bool


@inline
def back_directions(grid: Grid) -> int:
    return 3 if grid.hexagonal else 2


@inline
def row_and_column(grid: Grid, point: int) -> tuple[int, int]:
    row = np.int64(np.uint32(point) // np.uint32(grid.columns))
    return row, np.int64(point) - row * grid.columns  # type: ignore[return-value]


@inline
def offset(grid: Grid, row: int, direction: int) -> tuple[int, int]:
    """Give the (rows, columns) from a point in this row to its neighbour."""
    back = back_directions(grid)
    sign = 1 if direction < back else -1
    axis = direction if direction < back else direction - back
    if axis == 0:
        return 0, -sign
    if not grid.hexagonal:
        return -sign, 0
    leans_right = (axis == 2) == (sign == 1)
    return -sign, (row & 1) - 1 + leans_right


@inline
def neighbour(grid: Grid, row: int, column: int, direction: int) -> int:
    """Give the neighbour's flat index, or OUTSIDE."""
    down, right = offset(grid, row, direction)
    inside = (0 <= row + down < grid.rows) & (0 <= column + right < grid.columns)
    return (row + down) * grid.columns + column + right if inside else OUTSIDE
