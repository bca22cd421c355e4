"""The grains of one map."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

NO_GRAIN = -1


@dataclass(frozen=True)
class Grains:
    """Cleaned regions that cover all the measured area. An unindexed island is a region of its own."""

    grain_map: NDArray[np.int32]
    """(rows, columns) region numbers from 0, and NO_GRAIN where nothing was measured."""
    phase: NDArray[np.uint8]
    """(regions,) as in EbsdMap.phase; UNINDEXED for an island."""
    points: NDArray[np.int32]
    """(regions,) points in each region."""
    features: NDArray[np.float32]
    """(regions, len(FEATURE_NAMES)) of phasewatch.grains.feature_names, in their natural units, finite."""
