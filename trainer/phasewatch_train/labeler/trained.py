"""A trained classifier, before it is a bundle."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import special
from torch import nn

from phasewatch.constituents.spec import LabelerSpec
from phasewatch_train.data.examples import CLASSES, GrainTable, simulated_table
from phasewatch_train.labeler.history import History

_SCORING_SEED, _SCORING_MAPS = 1 << 40, 400


@dataclass(frozen=True)
class Trained:
    classifier: nn.Sequential
    """From the spec's inputs to a logit for each of its classes."""
    spec: LabelerSpec
    history: History | None = None
    """None if no InfoGAN was trained."""

    @torch.no_grad()
    def logits(self, features: NDArray[np.float32]) -> NDArray[np.float32]:
        return self.classifier(torch.from_numpy(self.spec.network_inputs(features))).numpy()

    def probabilities(self, features: NDArray[np.float32]) -> NDArray[np.float32]:
        """Give the probability of each bcc constituent."""
        return special.softmax(self.logits(features), 1) @ self.spec.to_constituents


def score_on_simulation(trained: Trained) -> dict[str, float | str]:
    """Give a manifest's scores. Every labeler is scored on the same maps, which none trains on."""
    return score_on(trained, _scoring_table())


@cache
def _scoring_table() -> GrainTable:
    return simulated_table(_SCORING_SEED, range(_SCORING_MAPS), most_grains=10_000, sides=(190, 210))


def score_on(trained: Trained, simulated: GrainTable) -> dict[str, float | str]:
    """Score a classifier on simulated grains.

    The calibration gap is the mean of |confidence - share right| over ten bins.
    """
    probabilities = trained.probabilities(simulated.features)
    given, confidence = np.eye(CLASSES)[probabilities.argmax(1)], probabilities.max(1)
    right = (given * simulated.known).sum(1)
    surplus = simulated.sums_by_field(given - simulated.known)
    gaps = np.bincount((10 * confidence).astype(int).clip(max=9), (confidence - right) * simulated.area)
    return {
        "fraction_error": round(float(50 * np.abs(surplus).sum(1).mean()), 2),
        "area_accuracy": round(float(100 * np.average(right, weights=simulated.area)), 2),
        "calibration_gap": round(float(100 * np.abs(gaps).sum() / simulated.area.sum()), 2),
        "scored_on": f"{len(surplus)} simulated maps, each of another steel and instrument",
    }
