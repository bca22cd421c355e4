"""What a labeler's manifest says about its inputs, and turning features into them."""

from functools import cached_property

import msgspec
import numpy as np
from numpy.typing import NDArray

from phasewatch.constituents.error_model import ErrorModel
from phasewatch.grains.feature_names import COLUMN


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
        """(rows, inputs) from a feature table. Works column by column, as the table is laid out."""
        columns, lowest, highest, floors, offset, scale = self._arrays
        scaled = np.empty((len(columns), len(features if rows is None else rows)), np.float32)
        for values, column in zip(scaled, columns, strict=True):
            values[:] = features[:, column] if rows is None else features[:, column].take(rows)
        np.clip(scaled, lowest, highest, out=scaled)
        logged = np.flatnonzero(~np.isnan(floors))
        scaled[logged] = np.log(scaled[logged] + floors[logged])
        scaled -= offset
        scaled /= scale
        return np.ascontiguousarray(scaled.T)

    @cached_property
    def _arrays(self) -> tuple[NDArray, ...]:
        numbers = np.array(
            [(i.lowest, i.highest, i.log_floor, i.offset, i.scale) for i in self.inputs], np.float32
        )
        return np.array([COLUMN[i.feature] for i in self.inputs]), *numbers.T[:, :, None]
