"""A trained classifier, before it is a bundle."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import special
from torch import nn

from edge.constituents.spec import LabelerSpec
from trainer.evaluation.history import History
from trainer.labeler.examples import CLASSES, GrainTable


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
        return special.softmax(self.logits(features), 1)


def score_on(trained: Trained, simulated: GrainTable) -> dict[str, float | str]:
    """A manifest's scores. The calibration gap is the mean of |confidence - share right| over ten bins."""
    probabilities = trained.probabilities(simulated.features)
    given, confidence = np.eye(CLASSES)[probabilities.argmax(1)], probabilities.max(1)
    right = (given * simulated.known).sum(1)
    surplus = simulated.sums_by_field(given - simulated.known)
    gaps = np.bincount((10 * confidence).astype(int).clip(max=9), (confidence - right) * simulated.area)
    return {
        "fraction_error": round(float(50 * np.abs(surplus).sum(1).mean()), 2),
        "area_accuracy": round(float(100 * np.average(right, weights=simulated.area)), 2),
        "calibration_gap": round(float(100 * np.abs(gaps).sum() / simulated.area.sum()), 2),
        "scored_on": f"{len(surplus)} simulated maps that were not trained on",
    }
