"""Random patterns as functions of position, so that any grid can sample them."""

from typing import NamedTuple

import numpy as np
from numpy import uint64 as u64
from numpy.typing import NDArray

from phasewatch.kernels import inline, kernel

Field = NDArray[np.floating]
Keys = NDArray[np.int64]


class Cells(NamedTuple):
    key: Keys
    """Non-negative, and the same throughout a cell."""
    to_centre: Field
    to_wall: Field


class Patterns:
    """Each call gives a new, independent pattern."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng

    def _salt(self) -> int:
        return int(self.rng.integers(1 << 62))

    def uniform(self, keys: Keys) -> Field:
        """Draw one value in [0, 1) for each key."""
        return _uniforms(keys, self._salt())

    def spread(self, keys: Keys) -> Field:
        """Draw one value for each key, of mean 0 and variance 1."""
        return (self.uniform(keys) - 0.5) * np.sqrt(12)

    def waves(self, x: Field, y: Field, length: float) -> Field:
        """Draw smooth noise of mean 0 and variance about 1."""
        return _value_noise(x / length + self.rng.random(), y / length + self.rng.random(), self._salt())

    def cells(self, x: Field, y: Field, diameter: float, unevenness: float = 0.3) -> Cells:
        """Grow grains from scattered nuclei at uneven rates. Distances are in diameters."""
        return Cells(
            *_grow(
                x / diameter + self.rng.random(), y / diameter + self.rng.random(), unevenness, self._salt()
            )
        )

    def strips(self, position: Field, within: Keys) -> Keys:
        """Cut each keyed region into strips of mean width 1 and uneven widths, and key those."""
        return _strips(position, within, self._salt())


@inline
def _mix(a: int, b: int) -> np.int64:
    """A 63-bit hash of two integers, after SplitMix64."""
    z = u64(a) * u64(0x9E3779B97F4A7C15) + u64(b)
    z = (z ^ (z >> u64(30))) * u64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> u64(27))) * u64(0x94D049BB133111EB)
    return np.int64((z ^ (z >> u64(31))) >> u64(1))


@inline
def _bits(key: int, which: int) -> float:
    """One of three independent uniform values in a key."""
    return ((key >> (20 * which)) & 0xFFFFF) / 0x100000


@kernel
def _uniforms(keys: Keys, salt: int) -> Field:
    values = np.empty(len(keys))
    for i, key in enumerate(keys):
        values[i] = _bits(_mix(key, salt), 0)
    return values


@kernel
def _value_noise(x: Field, y: Field, salt: int) -> Field:
    values = np.zeros(len(x))
    for i in range(len(x)):
        column, row = int(np.floor(x[i])), int(np.floor(y[i]))
        for corner in range(4):
            at_x, at_y = column + (corner & 1), row + (corner >> 1)
            u, v = 1 - abs(x[i] - at_x), 1 - abs(y[i] - at_y)
            values[i] += (
                4.7
                * (_bits(_mix((at_x << 32) + at_y, salt), 0) - 0.5)
                * u
                * u
                * (3 - 2 * u)
                * v
                * v
                * (3 - 2 * v)
            )
    return values


@kernel
def _grow(x: Field, y: Field, unevenness: float, salt: int) -> tuple[Keys, Field, Field]:
    keys, nearest, gap = np.empty(len(x), np.int64), np.empty(len(x)), np.empty(len(x))
    for i in range(len(x)):
        first = second = np.inf
        for column in range(round(x[i]) - 2, round(x[i]) + 2):
            for row in range(round(y[i]) - 2, round(y[i]) + 2):
                key = _mix((column << 32) + row, salt)
                slowness = 1 + unevenness * (2 * _bits(key, 2) - 1)
                squared = (
                    (column + _bits(key, 0) - x[i]) ** 2 + (row + _bits(key, 1) - y[i]) ** 2
                ) * slowness**2
                if squared < first:
                    keys[i] = key
                first, second = min(first, squared), min(second, max(first, squared))
        nearest[i], gap[i] = np.sqrt(first), (np.sqrt(second) - np.sqrt(first)) / 2
    return keys, nearest, gap


@kernel
def _strips(position: Field, within: Keys, salt: int) -> Keys:
    keys = np.empty(len(position), np.int64)
    for i in range(len(position)):
        region = _mix(within[i], salt)
        shifted = position[i] + _bits(region, 0)
        strip = int(np.floor(shifted))
        keys[i] = _mix(region, strip - (shifted - strip < 0.85 * _bits(_mix(region, strip), 0)))
    return keys
