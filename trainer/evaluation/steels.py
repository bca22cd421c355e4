"""Steels of which something is known, and scoring labelers on them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from edge.constituents.labeler import Labeler
from edge.constituents.names import CONSTITUENTS
from edge.measurement import Measurement
from trainer.evaluation.fields import FieldRegions, measured_regions
from trainer.evaluation.scores import Score, SteelScore, Truth, score_steel
from trainer.labeler.examples import true_points


@dataclass(frozen=True)
class Steel:
    name: str
    fields: Sequence[FieldRegions]
    truth: Truth
    """Over the regions of all its fields, in their order."""

    def labelled_by(self, labeler: Labeler) -> NDArray[np.uint8]:
        return np.concatenate([field.labelled_by(labeler) for field in self.fields])


def fully_known_steel(name: str, measurement: Measurement, true_map: NDArray[np.uint8]) -> Steel:
    known = true_points(measurement.grains, true_map).astype(np.float64)
    percent: Mapping[str, float] = dict(zip(CONSTITUENTS, 100 * known.sum(axis=0) / known.sum(), strict=True))
    return Steel(name, [measured_regions(measurement)], Truth(known.sum(axis=1), known, percent))


def score_labelers(steels: Iterable[Steel], labelers: Sequence[Labeler]) -> list[Score]:
    """Goes through the steels once, so that they need not all be in memory."""
    scores: list[list[SteelScore]] = [[] for _ in labelers]
    for steel in steels:
        for own, labeler in zip(scores, labelers, strict=True):
            own.append(score_steel(steel.truth, steel.labelled_by(labeler)))
    return [Score(own) for own in scores]
