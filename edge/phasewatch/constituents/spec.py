"""What a labeler's manifest says about its inputs, and turning features into them."""

from functools import cached_property

import msgspec
import numpy as np
from numpy import float32 as f32
from numpy import uint64 as u64
from numpy.typing import NDArray

from phasewatch.constituents.error_model import ErrorModel
from phasewatch.constituents.names import BCC_CONSTITUENTS
from phasewatch.grains.features import Features
from phasewatch.kernels import inline, kernel

_TILE_ROWS, _COPIED_ROWS = 80, 3000


class Input(msgspec.Struct, frozen=True):
    """The network sees ((log of feature + floor, or the feature itself) - offset) / scale."""

    feature: str
    offset: float
    scale: float
    lowest: float
    highest: float
    """The training range, in the feature's own unit. Values beyond it are clipped."""
    log_floor: float | None = None


class LabelerSpec(msgspec.Struct, frozen=True, dict=True):
    inputs: tuple[Input, ...]
    classes: tuple[str, ...]
    """The constituent that each of the network's probabilities is for."""
    error_model: ErrorModel = {}
    """Empty unless the labeler's range was calibrated."""

    def inputs_of(self, features: Features, rows: NDArray[np.intp]) -> NDArray[np.float32]:
        """Give the (rows, inputs) that the network takes, for some of a map's regions."""
        places = np.array([features.places.get(each.feature, -1) for each in self.inputs], np.intp)
        of_map = np.array([features.of_map.get(each.feature, np.nan) for each in self.inputs], np.float32)
        scaled = np.empty((len(rows), len(self.inputs)), np.float32)
        _scale(features.columns, np.asarray(rows, np.intp), places, of_map, self._numbers, scaled)
        return scaled

    def network_inputs(self, table: NDArray[np.float32]) -> NDArray[np.float32]:
        """Give the same for each row of a (rows, FEATURE_NAMES) table, which may join many maps."""
        scaled = np.empty((len(table), len(self.inputs)), np.float32)
        for start in range(0, len(table), _COPIED_ROWS):
            part = Features.of_table(table[start : start + _COPIED_ROWS])
            scaled[start : start + len(part)] = self.inputs_of(part, np.arange(len(part)))
        return scaled

    @cached_property
    def to_constituents(self) -> NDArray[np.float32]:
        """The (classes, bcc constituents) matrix that adds up the probabilities of classes with one name."""
        return np.equal.outer(self.classes, BCC_CONSTITUENTS).astype(np.float32)

    @cached_property
    def _numbers(self) -> NDArray[np.float32]:
        return np.array(
            [(i.lowest, i.highest, i.log_floor, i.offset, i.scale) for i in self.inputs], np.float32
        )


@kernel
def _scale(
    table: NDArray[np.float32],
    rows: NDArray[np.intp],
    places: NDArray[np.intp],
    of_map: NDArray[np.float32],
    numbers: NDArray[np.float32],
    scaled: NDArray[np.float32],
) -> None:
    """Work along the (features, regions) table in tiles that fit the cache, and write each one transposed."""
    values = np.empty(_TILE_ROWS, np.float32)
    bits, exponent = values.view(np.int32), np.empty(_TILE_ROWS, np.float32)
    for start in range(0, len(rows), _TILE_ROWS):
        tile, out = rows[start : start + _TILE_ROWS], scaled[start:]
        for k in range(len(places)):
            lowest, highest, floor = numbers[k, 0], numbers[k, 1], numbers[k, 2]
            count = len(tile) if places[k] >= 0 else 1
            if places[k] >= 0:
                for i in range(count):
                    values[i] = min(max(table[u64(places[k]), u64(tile[i])], lowest), highest)
            else:
                values[0] = min(max(of_map[k], lowest), highest)
            if not np.isnan(floor):
                for i in range(count):
                    values[i] += floor
                for i in range(count):  # the library's logarithm would take one value at a time
                    exponent[i], bits[i] = (bits[i] >> 23) - 127, (bits[i] & 0x7FFFFF) | 0x3F800000
                for i in range(count):
                    values[i] = f32(np.log(2)) * exponent[i] + _log_from_1_to_2(values[i])
            offset, inverse_scale = numbers[k, 3], f32(1) / numbers[k, 4]
            for i in range(count):
                values[i] = (values[i] - offset) * inverse_scale
            for i in range(len(tile)):
                out[i, k] = values[min(i, count - 1)]


@inline
def _log_from_1_to_2(value: f32) -> f32:
    """The series of 2 artanh, about the square root of 2."""
    x = (value - f32(2**0.5)) / (value + f32(2**0.5))
    xx = x * x
    return f32(np.log(2) / 2) + x * (f32(2) + xx * (f32(2 / 3) + xx * (f32(2 / 5) + xx * f32(2 / 7))))
