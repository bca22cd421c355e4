"""Where a grid's points lie, and which of them each pixel of a picture shows."""

from dataclasses import dataclass
from math import floor, log10

import numpy as np
from numpy.typing import ArrayLike, NDArray

from phasewatch.io.ebsd.ebsd_map import EbsdMap

Indices = NDArray[np.intp]


@dataclass(frozen=True)
class MapGeometry:
    """Lengths are in the steps' unit, from the top left corner of the first point's cell."""

    rows: int
    columns: int
    step_x: float = 1.0
    step_y: float = 1.0
    hexagonal: bool = False

    @classmethod
    def of(cls, scan: EbsdMap) -> "MapGeometry":
        rows, columns = scan.phase.shape
        return cls(rows, columns, scan.step_x_um, scan.step_y_um, scan.hexagonal)

    @property
    def width(self) -> float:
        return (self.columns + self.hexagonal / 2) * self.step_x

    @property
    def height(self) -> float:
        return self.rows * self.step_y

    def centre(self, row: ArrayLike, column: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        row, column = np.asarray(row), np.asarray(column)
        return (column + 0.5 + self.hexagonal * (row % 2) / 2) * self.step_x, (row + 0.5) * self.step_y

    def nearest(self, x: ArrayLike, y: ArrayLike) -> tuple[Indices, Indices]:
        """Find the row and column of the point nearest to each place. x and y broadcast."""
        x, y = np.asarray(x), np.asarray(y)
        if not self.hexagonal:
            row, column = np.broadcast_arrays(*self._in_row(x, y / self.step_y))
            return row, column
        above, below = (self._in_row(x, y / self.step_y + shift) for shift in (-0.5, 0.5))
        first, second = (
            (x - cx) ** 2 + (y - cy) ** 2 for cx, cy in (self.centre(*above), self.centre(*below))
        )
        return np.where(first <= second, above[0], below[0]), np.where(first <= second, above[1], below[1])

    def _in_row(self, x: NDArray[np.float64], rows_down: NDArray[np.float64]) -> tuple[Indices, Indices]:
        row = np.clip(rows_down, 0, self.rows - 1).astype(np.intp)
        across = x / self.step_x - (row % 2 / 2 if self.hexagonal else 0)
        return row, np.clip(across, 0, self.columns - 1).astype(np.intp)

    def raster(
        self, left: float, top: float, pixel: float, width: int, height: int
    ) -> tuple[Indices, Indices]:
        """Find the (height, width) rows and columns under square pixels of the given size."""
        x, y = (start + (np.arange(count) + 0.5) * pixel for start, count in ((left, width), (top, height)))
        return self.nearest(x[None, :], y[:, None])


def round_length(longest: float) -> float:
    """Give the longest scale bar of 1, 2 or 5 times a power of ten that fits."""
    power = 10.0 ** floor(log10(longest))
    return max(factor for factor in (0.5, 1, 2, 5) if factor * power <= longest) * power


def outline(inside: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Find the pixels just outside, so that the line hides nothing of the grain."""
    padded = np.pad(inside, 1)
    return (padded[:-2, 1:-1] | padded[2:, 1:-1] | padded[1:-1, :-2] | padded[1:-1, 2:]) & ~inside
