"""What an InfoGAN's training leaves behind for its report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

KEPT_REAL_GRAINS = 2000


@dataclass(frozen=True)
class Checkpoint:
    step: int
    losses: dict[str, float]
    generated: NDArray[np.float32]
    """(samples, features), scaled like the real grains."""
    codes: NDArray[np.int64]
    """(samples,) the code that each sample was generated from."""
    reconstruction_error: float
    wasserstein: NDArray[np.float32]
    """(features,) distance between the real and the generated values of each feature."""


class History:
    def __init__(self, feature_names: Sequence[str], real: NDArray[np.float32]) -> None:
        """real is (grains, features), scaled and drawn as the discriminator sees them."""
        self.feature_names = tuple(feature_names)
        self.real = real[np.random.default_rng(0).permutation(len(real))[:KEPT_REAL_GRAINS]]
        self.checkpoints: list[Checkpoint] = []
        self.kept: Checkpoint | None = None
        """Set by a training that goes back to an earlier generator than its last."""

    @property
    def final(self) -> Checkpoint:
        return self.kept or self.checkpoints[-1]

    def record(
        self, step: int, losses: Mapping[str, float], generated: NDArray[np.float32], codes: NDArray[np.int64]
    ) -> Checkpoint:
        checkpoint = Checkpoint(
            step,
            {name: float(loss) for name, loss in losses.items()},
            generated.copy(),
            codes.copy(),
            reconstruction_error(self.real, generated),
            wasserstein_by_feature(self.real, generated),
        )
        self.checkpoints.append(checkpoint)
        return checkpoint


def reconstruction_error(real: NDArray[np.float32], generated: NDArray[np.float32]) -> float:
    """Give mean squared distance from a real grain to the nearest generated one (Kim et al. 2021, eq. 6).

    The paper does not say how the two are paired. Paired at random, a generator that only ever gave the mean
    would score best.
    """
    squared = (real**2).sum(axis=1)[:, None] - 2 * real @ generated.T + (generated**2).sum(axis=1)
    return float(squared.min(axis=1).clip(min=0).mean())


def wasserstein_by_feature(real: NDArray[np.float32], generated: NDArray[np.float32]) -> NDArray[np.float32]:
    """Compute each feature's Wasserstein distance.

    In one dimension the Wasserstein distance is the mean gap between equal quantiles.
    """
    count = max(len(real), len(generated))
    levels = (np.arange(count) + 0.5) / count
    first, second = (np.sort(rows, axis=0)[(levels * len(rows)).astype(int)] for rows in (real, generated))
    return np.abs(first - second).mean(axis=0)
