"""Giving names to clusters, which an unsupervised method cannot do by itself."""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from edge.constituents.names import BCC_CONSTITUENTS
from trainer.evaluation.scores import SteelScore, Truth, score_steel


def best_naming(
    codes: NDArray[np.integer], labels: NDArray[np.integer], area: NDArray[np.number], count: int = 0
) -> NDArray[np.intp]:
    """For each of at least count codes, the label that covers most of its area. Codes may share a name."""
    overlap = np.zeros((max(count, codes.max() + 1), labels.max() + 1))
    np.add.at(overlap, (codes, labels), area)
    return overlap.argmax(axis=1)


def score_best_naming(
    truth: Truth, label: NDArray[np.uint8], clustered: NDArray[np.bool_], codes: NDArray[np.integer]
) -> SteelScore:
    """Try every naming of the clustered regions' codes; the others keep their label.

    The best gets the most area right or, if only fractions are known, comes nearest to them. No user could
    choose so well, since it takes the truth.
    """
    scores = []
    label = label.copy()
    for naming in product(range(len(BCC_CONSTITUENTS)), repeat=int(codes.max(initial=0)) + 1):
        label[clustered] = np.array(naming)[codes]
        scores.append(score_steel(truth, label))
    return min(scores, key=lambda score: (-score.confusion.trace(), score.fraction_error or 0.0))
