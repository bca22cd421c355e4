"""The line around an area."""

import numpy as np
from numpy.typing import NDArray


def outline(inside: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Find the pixels just outside, so that the line hides nothing of the grain."""
    padded = np.pad(inside, 1)
    return (padded[:-2, 1:-1] | padded[2:, 1:-1] | padded[1:-1, :-2] | padded[1:-1, 2:]) & ~inside
