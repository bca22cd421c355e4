"""Correcting a grade's retained-austenite Ms^σ by the values that a lab has measured."""

from collections.abc import Sequence
from math import fsum

import msgspec


class GradeShift(msgspec.Struct, frozen=True):
    shift_k: float
    """The mean of measured less estimated."""
    samples: int
    leave_one_out_error_k: float | None
    """The mean error of a measured sample's estimate when only the others shift it. None for one sample."""

    def __str__(self) -> str:
        shifted = f"The estimate is shifted by {self.shift_k:+z.0f} K"
        if self.leave_one_out_error_k is None:
            return f"{shifted}, from the one measured sample of this grade. A leave-one-out error needs two."
        return (
            f"{shifted}, the mean difference on {self.samples} measured samples of this grade. "
            f"The leave-one-out error is {self.leave_one_out_error_k:.0f} K."
        )


def grade_shift(differences_k: Sequence[float]) -> GradeShift:
    """Find the shift from measured less estimated Ms^σ, for one or more samples."""
    count = len(differences_k)
    mean_k = fsum(differences_k) / count
    # Leaving one of n out moves the mean away from it, so that its difference grows by n/(n - 1).
    misses_k = fsum(abs(difference_k - mean_k) for difference_k in differences_k)
    return GradeShift(round(mean_k, 1), count, round(misses_k / (count - 1), 1) if count > 1 else None)
