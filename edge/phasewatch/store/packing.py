"""Keeping a large map in less space. Every measured value comes back exactly."""

from functools import partial
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from phasewatch.parallel import in_threads

FEWEST_PACKED_POINTS = 250_000
PACKED_FEATURES = ("diameter_um", "gam_deg", "gos_deg", "aspect_ratio", "quality", "width_points")
"""Of a large map's features only these are stored. The rest follows from the points."""
BLOCK_VALUES = 1 << 16


class AngleUnit(msgspec.Struct, frozen=True):
    """An angle in radians is float32(count) / divisor * factor, all in float32."""

    divisor: float
    factor: float

    def to_radians(self, counts: NDArray[Any]) -> NDArray[np.float32]:
        radians = counts.astype(np.float32)
        radians /= np.float32(self.divisor)
        radians *= np.float32(self.factor)
        return radians


_DEGREE = float(np.float32(np.pi / 180))
_UNITS = (*(AngleUnit(10**n, _DEGREE) for n in (2, 3, 4)), *(AngleUnit(10**n, 1) for n in (3, 4, 5, 6)))


def whole_angles(euler_rad: NDArray[np.float32]) -> tuple[NDArray[np.int32], AngleUnit] | None:
    """Give the angles as counts of the last decimal of a text export, if they are exactly that."""
    flat, counts = euler_rad.reshape(-1), np.empty(euler_rad.size, np.int32)

    def fits(unit: AngleUnit, block: slice) -> bool:
        with np.errstate(invalid="ignore"):  # an absurd angle does not fit, and is found below
            counts[block] = np.rint(np.multiply(flat[block], unit.divisor / unit.factor, dtype=np.float64))
        return np.array_equal(unit.to_radians(counts[block]).view(np.int32), flat[block].view(np.int32))

    blocks = [slice(start, start + BLOCK_VALUES) for start in range(0, len(flat), BLOCK_VALUES)]
    for unit in _UNITS:
        # The first block rules out a wrong unit, at little cost.
        if fits(unit, blocks[0]) and all(in_threads(partial(fits, unit), blocks[1:])):
            return counts.reshape(euler_rad.shape), unit
    return None


def narrowed(quality: NDArray[np.float32] | None) -> NDArray[Any] | None:
    """Give a band contrast as the bytes that it is, and any other quality unchanged."""
    if quality is None or not 0 <= quality.min() <= quality.max() <= 255:
        return quality
    narrow = quality.astype(np.uint8)
    return narrow if np.array_equal(narrow, quality) else quality
