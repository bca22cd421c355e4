"""Points in the order of the file, and how each vendor marks those that were not solved."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from phasewatch.errors import Refusal
from phasewatch.io.ebsd.ebsd_map import ABSENT
from phasewatch.kernels import kernel

MAX_POINTS = 64_000_000

COLUMNS = 8
PHI1, PHI, PHI2, X, Y, QUALITY, PHASE, STATUS = range(COLUMNS)
"""What readers take from a row. STATUS is Oxford's error code or EDAX's confidence index."""

UNSOLVED = 254
"""In place of a phase number: measured, and not solved whatever phase the row names."""
STRANGE = 253
"""In place of a phase number that is too large, or not a whole number."""
NOT_ANALYSED = 5
"""The error code of .ctf and .crc for a cell that the beam never visited."""
_FOUR_PI = 4 * np.pi
_EDAX_NOWHERE = -1111111
_UNSIGNED_MINUS_ONE = 255
_BLOCK = 1 << 16


class Convention(NamedTuple):
    edax: bool
    radians_per_unit: float


OXFORD_DEGREES = Convention(edax=False, radians_per_unit=np.pi / 180)
EDAX_RADIANS = Convention(edax=True, radians_per_unit=1.0)


@dataclass
class Points:
    """Flat arrays, one entry for each row of the file."""

    euler_rad: NDArray[np.float32]
    number: NDArray[np.uint8]
    """The file's own phase number, or UNSOLVED, STRANGE or ABSENT."""
    quality: NDArray[np.float32] | None
    positions_um: tuple[NDArray[np.float32], NDArray[np.float32]] | None = None
    """None: the points fill the header's grid row by row."""
    filled: int = 0
    cut: bool = False
    """The data ends inside a row, or in the zeros of a pre-allocated copy."""


def check_size(points: int) -> None:
    """Refuse a map that has more points than the limit."""
    if points > MAX_POINTS:
        raise Refusal(f"the map has more than the limit of {MAX_POINTS:,} points; export it in parts")


class PointList:
    """Collects blocks of columns as Points."""

    def __init__(self, expected: int, convention: Convention) -> None:
        self._convention = convention
        self._arrays = self._allocate(expected)
        self._count = self._filled = 0

    @staticmethod
    def _allocate(count: int) -> list[NDArray[Any]]:
        floats = (np.empty(count, np.float32) for _ in (X, Y, QUALITY))
        return [np.empty((count, 3), np.float32), np.empty(count, np.uint8), *floats]

    def append(self, columns: NDArray[np.float32], count: int) -> None:
        """Add columns[:, :count]; a column that the file lacks is zero."""
        start, stop = self._count, self._count + count
        check_size(stop)
        if stop > len(self._arrays[0]):
            old, self._arrays = self._arrays, self._allocate(min(stop + stop // 2, MAX_POINTS))
            for kept, new in zip(old, self._arrays, strict=True):
                new[:start] = kept[:start]
        self._filled += _store(columns, *self._convention, *(array[start:stop] for array in self._arrays))
        self._count = stop

    def finish(self, present: Collection[int], cut: bool = False) -> Points:
        euler, number, x, y, quality = (array[: self._count] for array in self._arrays)
        positions = (x, y) if X in present else None
        return Points(euler, number, quality if QUALITY in present else None, positions, self._filled, cut)


def points_from(columns: Mapping[int, NDArray[Any]], convention: Convention) -> Points:
    """Make Points from whole (points,) columns of any numeric type."""
    count = len(columns[PHI1])
    if any(values.shape != (count,) for values in columns.values()):
        raise Refusal("the columns of data differ in length")
    points, block = PointList(count, convention), np.zeros((COLUMNS, _BLOCK), np.float32)
    for start in range(0, count, _BLOCK):
        length = min(_BLOCK, count - start)
        for column, values in columns.items():
            block[column, :length] = values[start : start + length]
        points.append(block, length)
    return points.finish(columns)


@kernel
def _store(
    columns: NDArray[np.float32],
    edax: bool,
    radians_per_unit: float,
    euler: NDArray[np.float32],
    number: NDArray[np.uint8],
    x: NDArray[np.float32],
    y: NDArray[np.float32],
    quality: NDArray[np.float32],
) -> int:
    """Returns how many points Oxford's clean-up has filled: they have a phase and still an error code."""
    filled, scale = 0, np.float32(radians_per_unit)
    for i in range(len(number)):
        euler[i, 0], euler[i, 1], euler[i, 2] = (
            columns[PHI1, i] * scale,
            columns[PHI, i] * scale,
            columns[PHI2, i] * scale,
        )
    for i in range(len(number)):
        x[i], y[i], quality[i] = columns[X, i], columns[Y, i], columns[QUALITY, i]
    for i in range(len(number)):
        phase, status = columns[PHASE, i], columns[STATUS, i]
        if edax:
            largest = max(abs(columns[PHI1, i]), abs(columns[PHI, i]), abs(columns[PHI2, i])) * scale
            marked = (abs(largest - np.float32(_FOUR_PI)) < np.float32(0.002)) | (
                (largest == 0) & (status == 0)
            )
            unsolved = marked | (not status >= 0) | (phase == _UNSIGNED_MINUS_ONE)
            absent = (status == -2) & (phase == -1)
        else:
            unsolved, absent = (phase == 0) & (status != 0), (status == NOT_ANALYSED) & (phase == 0)
            filled += (phase > 0) & (status != 0)
        code = phase if (phase < STRANGE) & (phase == np.floor(phase)) else np.float32(STRANGE)
        code = np.float32(UNSOLVED) if unsolved | (not phase >= 0) else code
        number[i] = ABSENT if absent else np.int32(code)
    return filled


def without_placeholders(points: Points) -> Points:
    """Drop the records that EDAX keeps for cells never measured: far away, or at the origin again."""
    if points.positions_um is None or not len(points.number):
        return points
    x, y = points.positions_um
    unused = (x == 0) & (y == 0) & (points.number >= UNSOLVED)
    unused[np.argmax((x == 0) & (y == 0))] = False
    unused |= x == _EDAX_NOWHERE
    if not unused.any():
        return points
    kept = ~unused
    quality = None if points.quality is None else points.quality[kept]
    return Points(points.euler_rad[kept], points.number[kept], quality, (x[kept], y[kept]))
