"""What a labeler's manifest says about its inputs, and turning features into them."""

from functools import cached_property

import msgspec
import numpy as np
from numpy import float32 as f32
from numpy import uint64 as u64
from numpy.typing import NDArray

from phasewatch.constituents.error_model import ErrorModel
from phasewatch.grains.feature_names import COLUMN
from phasewatch.parallel import inline, kernel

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

    def network_inputs(
        self, features: NDArray[np.float32], rows: NDArray[np.intp] | None = None
    ) -> NDArray[np.float32]:
        """Give the (rows, inputs) that the network takes, from some rows of a feature table or from all."""
        rows = np.arange(len(features)) if rows is None else np.asarray(rows, np.intp)
        scaled = np.empty((len(rows), len(self.inputs)), np.float32)
        if features.flags.f_contiguous:
            _scale(features.T, rows, *self._arrays, scaled)
            return scaled
        for start in range(0, len(rows), _COPIED_ROWS):
            part = np.ascontiguousarray(features[rows[start : start + _COPIED_ROWS]].T)
            _scale(part, np.arange(part.shape[1]), *self._arrays, scaled[start:])
        return scaled

    @cached_property
    def _arrays(self) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
        numbers = [(i.lowest, i.highest, i.log_floor, i.offset, i.scale) for i in self.inputs]
        return np.array([COLUMN[i.feature] for i in self.inputs], np.intp), np.array(numbers, np.float32)


@kernel
def _scale(
    table: NDArray[np.float32],
    rows: NDArray[np.intp],
    columns: NDArray[np.intp],
    numbers: NDArray[np.float32],
    scaled: NDArray[np.float32],
) -> None:
    """Work along the (features, regions) table in tiles that fit the cache, and write each one transposed."""
    values = np.ones(_TILE_ROWS, np.float32)
    bits, exponent = values.view(np.int32), np.empty(_TILE_ROWS, np.float32)
    for start in range(0, len(rows), _TILE_ROWS):
        tile, out = rows[start : start + _TILE_ROWS], scaled[start:]
        for k in range(len(columns)):
            lowest, highest, floor, offset, scale = numbers[k]
            column = table[columns[k]]
            for i in range(len(tile)):
                values[i] = min(max(column[u64(tile[i])], lowest), highest)
            if not np.isnan(floor):
                for i in range(len(tile)):
                    values[i] += floor
                for i in range(len(tile)):  # the library's logarithm would take one value at a time
                    exponent[i], bits[i] = (bits[i] >> 23) - 127, (bits[i] & 0x7FFFFF) | 0x3F800000
                for i in range(len(tile)):
                    values[i] = f32(np.log(2)) * exponent[i] + _log_from_1_to_2(values[i])
            inverse_scale = f32(1) / scale
            for i in range(len(tile)):
                out[i, k] = (values[i] - offset) * inverse_scale


@inline
def _log_from_1_to_2(value: f32) -> f32:
    """The series of 2 artanh, about the square root of 2."""
    x = (value - f32(2**0.5)) / (value + f32(2**0.5))
    xx = x * x
    return f32(np.log(2) / 2) + x * (f32(2) + xx * (f32(2 / 3) + xx * (f32(2 / 5) + xx * f32(2 / 7))))
