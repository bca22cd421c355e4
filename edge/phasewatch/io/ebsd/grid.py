"""Finds the grid that points lie on. Coordinates are believed; a header only refines the step."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phasewatch.errors import Refusal
from phasewatch.io.ebsd.points import check_size
from phasewatch.io.ebsd.sanity import SHORTEST_LINE, line_scan

ROW_PITCH = 3**0.5 / 2
"""Distance between the rows of a hexagonal grid, in steps."""
_JITTER_STEPS = 0.3
_NOISE_UM = 1e-9
_FIVE_DIGITS = 1e-4
_CELLS_PER_POINT = 200
_SMALL_GRID = 1_000_000

Coordinates = NDArray[np.float32]


@dataclass(frozen=True)
class StatedGrid:
    """What a header says, which may be nothing, or wrong."""

    columns: int = 0
    rows: int = 0
    step_x_um: float = 0
    step_y_um: float = 0
    odd_row_columns: int = 0

    @classmethod
    def of(cls, *values: float | None) -> "StatedGrid":
        """From a header's numbers in the order of the fields; missing and senseless ones become 0."""
        columns, rows, step_x, step_y, odd = [v if v and 0 < v < 1e12 else 0 for v in (*values, 0)][:5]
        return cls(int(columns), int(rows), step_x, step_y, int(odd))

    @property
    def points(self) -> int:
        return (self.rows + 1) // 2 * self.columns + self.rows // 2 * (self.odd_row_columns or self.columns)


@dataclass(frozen=True)
class PointGrid:
    rows: int
    columns: int
    step_x_um: float
    step_y_um: float
    hexagonal: bool
    odd_row_columns: int
    """Points in rows 1, 3, ..."""
    cells: NDArray[np.int32] | None = None
    """Each point's flat index; None for a raster, whose points come row by row without gaps."""
    first_y_um: float = 0

    def is_filled_in_order(self, count: int) -> bool:
        return self.cells is None and count == self.rows * self.columns

    def spread(self, values: NDArray[Any], padding: int) -> NDArray[Any]:
        """Flat values as (rows, columns, ...); without a copy where they fill the grid in order."""
        size, item = self.rows * self.columns, values.shape[1:]
        if self.is_filled_in_order(len(values)):
            return values.reshape(self.rows, self.columns, *item)
        out = np.empty((size, *item), values.dtype)
        if self.cells is None:
            pair = self.columns + self.odd_row_columns
            pairs, rest = divmod(len(values), pair)
            end = pairs * 2 * self.columns
            paired = out[:end].reshape(pairs, 2 * self.columns, *item)
            paired[:, :pair] = values[: pairs * pair].reshape(pairs, pair, *item)
            paired[:, pair:] = out[end + rest :] = padding
            out[end : end + rest] = values[pairs * pair :]
        else:
            out.fill(padding)
            # As records of plain bytes, the three angles of a point move in one step.
            record = np.dtype((np.void, values.itemsize * (item or (1,))[0]))
            out.view(record).put(self.cells, values.view(record))
        return out.reshape(self.rows, self.columns, *item)


def stated_raster(stated: StatedGrid, count: int) -> PointGrid:
    """Take the grid from the header, for a file of count points that has no coordinates."""
    if not stated.points:
        raise Refusal("the header states no grid, so this is not a map")
    if count > stated.points:
        raise Refusal(f"there are {count:,} points for a grid of {stated.columns} x {stated.rows}")
    steps = stated.step_x_um or stated.step_y_um, stated.step_y_um or stated.step_x_um
    return PointGrid(-(-count // stated.columns), stated.columns, *steps, False, stated.columns)


def find_grid(x: Coordinates, y: Coordinates, stated: StatedGrid) -> PointGrid:
    """Find the square or hexagonal grid of the (points,) coordinates in µm."""
    return _raster(x, y, stated) or _scattered(x, y, stated)


def _raster(x: Coordinates, y: Coordinates, stated: StatedGrid) -> PointGrid | None:
    """The usual case, found quickly, even where coordinates are rounded more coarsely than the step."""
    even = _row_length(x)
    odd = _row_length(x[even:]) if len(x) > even else even
    if len(x) == even + odd and odd < even:  # The second row is the last, and may be short.
        odd = even - 1 if x[even] > x[0] else even
    pair = even + odd
    if odd not in (even, even - 1) or not odd:
        return None
    row_starts: NDArray[Any] = np.add.outer(np.arange(0, len(x), pair), [0, even]).ravel()
    row_starts = row_starts[row_starts < len(x)]
    whole = len(x) // pair * pair
    moves = y[1:] != y[:-1]
    moves[row_starts[1:] - 1] = False
    if moves.any() or (whole and (x[:whole].reshape(-1, pair) != x[:pair]).any()):
        return None
    step_x, step_y = _even_step(x[:even], stated.step_x_um), _even_step(y[row_starts], stated.step_y_um)
    if step_x is None or step_y is None or (x[whole:] != x[: len(x) - whole]).any():
        return None
    second = x[even:pair]
    shifts = (second - x[: len(second)]) / (step_x or 1)
    hexagonal = bool(len(second) and abs(shifts.mean() - 0.5) < 0.2)
    if not hexagonal and (odd != even or shifts.any()):
        return None
    if len(row_starts) == 1 and stated.odd_row_columns:
        hexagonal = abs(step_y - ROW_PITCH * step_x) < 0.01 * step_x
    return PointGrid(len(row_starts), even, step_x or step_y, step_y or step_x, hexagonal, odd)


def _row_length(x: Coordinates) -> int:
    for stop in (1 << 14, len(x)):
        returns = np.flatnonzero(x[1:stop] < x[:stop][:-1])
        if len(returns):
            return int(returns[0]) + 1
    return len(x)


def _even_step(values: Coordinates, stated: float) -> float | None:
    """The step of evenly rising values, or None if they are not that."""
    if len(values) == 1:
        return stated
    gaps = np.diff(values)
    if not (gaps.min() >= 0 and 0 < gaps.max() < np.inf):
        return None
    rounding = float(gaps.max()) if gaps.min() == 0 else 0
    return _fitted_step(values, np.arange(len(values)), stated, rounding)


def _fitted_step(
    values: Coordinates, index: NDArray[Any], stated: float, rounding: float = 0
) -> float | None:
    distance = values.astype(np.float64) - values[0]
    span, step = distance[-1], distance[-1] / index[-1]
    rounding = max(rounding, _FIVE_DIGITS * float(np.abs(values).max()))
    if np.abs(distance - index * step).max() > max(_JITTER_STEPS * step, rounding):
        return None
    agrees = abs(stated * index[-1] - span) <= max(min(_JITTER_STEPS * step, 0.02 * span), rounding)
    return stated if stated and agrees else float(f"{step:.6g}")


def _scattered(x: Coordinates, y: Coordinates, stated: StatedGrid) -> PointGrid:
    """Points in any order, or only some of them."""
    column, step_x = _lattice(x, stated.step_x_um)
    row, step_y = _lattice(y, stated.step_y_um)
    parity = (column + row) & 1
    if max(row.max(), column.max()) + 1 >= len(x) >= SHORTEST_LINE and row.any() and column.any():
        raise line_scan()
    staggered = row.any() and column.any() and parity.min() == parity.max()
    hexagonal = bool(staggered and abs(step_y / (2 * step_x) - ROW_PITCH) < 0.15)
    if hexagonal:
        column, step_x = (column + parity[0]) >> 1, 2 * step_x
        step_x = stated.step_x_um if abs(stated.step_x_um / step_x - 1) < 0.01 else step_x
    elif staggered and len(x) > 8:
        raise Refusal("the points lie on a staggered grid that is not hexagonal along x")
    rows, columns = int(row.max()) + 1, int(column.max()) + 1
    _check_cells(rows * columns, len(x))
    cells = row * np.int32(columns) + column
    taken = np.zeros(rows * columns, np.bool_)
    taken[cells] = True
    if repeated := len(cells) - np.count_nonzero(taken):
        raise Refusal(f"{repeated:,} points repeat the position of another; export one slice or map per file")
    short_rows = hexagonal and not taken.reshape(rows, columns)[1::2, -1].any()
    steps = step_x or step_y, step_y or step_x
    return PointGrid(rows, columns, *steps, hexagonal, columns - short_rows, cells, float(y.min()))


def _lattice(values: Coordinates, stated: float) -> tuple[NDArray[np.int32], float]:
    """Each value's index on an evenly spaced axis, and the spacing."""
    levels = np.unique(values)
    if not np.abs(levels[[0, -1]]).max() < 1e12:
        raise Refusal("some coordinates are not usable numbers")
    if len(levels) == 1:
        return np.zeros(len(values), np.int32), stated
    for index in _numberings(levels.astype(np.float64), stated):
        if (step := _fitted_step(levels, index, stated)) and step > _NOISE_UM:
            _check_cells(index[-1] + 1, len(values))
            if np.array_equal(_nearest(levels, levels[0], step), index):
                return _nearest(values, levels[0], step), step
            return index.astype(np.int32)[np.searchsorted(levels, values)], step
    raise Refusal("the points do not lie on a regular grid, so this is not a map")


def _nearest(values: Coordinates, origin: float, step: float) -> NDArray[np.int32]:
    return np.rint((values - origin) / np.float32(step)).astype(np.int32)


def _numberings(levels: NDArray[np.float64], stated: float) -> Iterator[NDArray[np.float64]]:
    """Ways to number the distinct coordinates, the likeliest first."""
    if stated:
        steps = (levels - levels[0]) / stated
        index, rounding = np.rint(steps), _FIVE_DIGITS * np.abs(levels).max() / stated
        if np.median(np.diff(index)) == 1 and np.abs(steps - index).max() <= max(0.1, rounding):
            yield index
    gaps = np.diff(levels)
    guesses = [np.quantile(gaps, 0.25, method="lower"), gaps.min()]
    # Where noise splits each position into many, only the wide gaps are steps.
    wide = gaps[gaps > gaps.max() / 20]
    if len(wide) > 2 and wide.min() > 0.7 * wide.max():
        guesses.insert(0, gaps.max())
    for guess in guesses:
        yield np.concatenate(([0], np.cumsum(np.rint(gaps / guess))))


def _check_cells(cells: int, points: int) -> None:
    if cells > _SMALL_GRID + _CELLS_PER_POINT * points:
        raise Refusal(f"{points:,} points are scattered over {cells:,.0f} cells, so this is not a map")
    check_size(cells)
