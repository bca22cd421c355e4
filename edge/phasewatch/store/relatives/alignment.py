"""Laying one map on another, by the landmarks that they share."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

FEWEST_VOTES = 3
MOST_VOTERS = 48
VOTE_TOLERANCE_STEPS = 2.5
STEP_TOLERANCE = 0.02
"""Steps that are this close are one step, rounded differently."""
TURNS = np.array(
    [np.diag([down, across])[::swap] for swap in (1, -1) for down in (1, -1) for across in (1, -1)],
    np.float32,
)
"""The flips and quarter turns of a map, as matrices on (y, x). The first leaves it as it is."""


class Alignment(NamedTuple):
    matrix: NDArray[Any]
    shift_um: NDArray[Any]

    def forward(self, mine_um: NDArray[Any]) -> NDArray[Any]:
        """Take (n, 2) positions (y, x) in the new map to the stored one."""
        return mine_um @ self.matrix.T + self.shift_um

    def backward(self, theirs_um: NDArray[Any]) -> NDArray[Any]:
        return (theirs_um - self.shift_um) @ np.linalg.inv(self.matrix).T


def align(
    mine_um: NDArray[Any], theirs_um: NDArray[Any], my_step_um: float, step_um: float
) -> Alignment | None:
    """Find the turn and shift on which most pairs of (n, 2) positions agree. The surest pairs come first."""
    mine_um, theirs_um, ratio = mine_um[:MOST_VOTERS], theirs_um[:MOST_VOTERS], step_um / my_step_um
    # Either one of the maps states a wrong or rounded step, or the two were really made at different steps.
    matrices = ratio * TURNS if abs(ratio - 1) <= STEP_TOLERANCE else np.concatenate([ratio * TURNS, TURNS])
    shifts = theirs_um - mine_um @ matrices.transpose(0, 2, 1)
    y, x = shifts[..., 0], shifts[..., 1]
    apart_um = np.maximum(np.abs(y[:, :, None] - y[:, None]), np.abs(x[:, :, None] - x[:, None]))
    near = apart_um <= VOTE_TOLERANCE_STEPS * max(my_step_um, step_um)
    votes = near.sum(axis=2) + (apart_um < step_um / 4).sum(axis=2) / 2
    turn, voter = np.unravel_index(votes.argmax(), votes.shape)
    if near[turn, voter].sum() < FEWEST_VOTES:
        return None
    return Alignment(matrices[turn], np.median(shifts[turn, near[turn, voter]], axis=0))
