"""How far a steel's labels are from what is known about it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from phasewatch.constituents.labeler import Labeler
from phasewatch.constituents.names import BCC_CONSTITUENTS, CONSTITUENTS, NOT_STEEL, Constituent
from phasewatch_train.data.steels import Steel, Truth

Confusion = NDArray[np.float64]
"""Area by true constituent (rows) and given constituent (columns)."""


@dataclass(frozen=True)
class SteelScore:
    fraction_error: float | None
    confusion: Confusion


@dataclass(frozen=True)
class Score:
    """One method on several steels. A figure is None if nothing is known to judge it by."""

    steels: Sequence[SteelScore]

    @property
    def errors(self) -> list[float]:
        return [steel.fraction_error for steel in self.steels if steel.fraction_error is not None]

    @property
    def fraction_error(self) -> float | None:
        return fmean(self.errors) if self.errors else None

    @property
    def worst_error(self) -> float | None:
        return max(self.errors, default=None)

    @property
    def confusion(self) -> Confusion:
        return sum((steel.confusion for steel in self.steels), np.zeros((len(CONSTITUENTS),) * 2))

    @property
    def recall(self) -> NDArray[np.float64]:
        """Percent of each constituent's true area that is given its name; 0 where there is none."""
        confusion = self.confusion
        return 100 * confusion.diagonal() / confusion.sum(axis=1).clip(min=1e-9)

    @property
    def area_accuracy(self) -> float | None:
        confusion = self.confusion
        return float(100 * confusion.trace() / confusion.sum()) if confusion.any() else None


def score_steel(truth: Truth, label: NDArray[np.uint8]) -> SteelScore:
    """Score one Constituent or NOT_STEEL for each region.

    The confusion is in percent of the steel's area, so that a large map does not outweigh the others. In it,
    steel that was left out counts as unresolved.
    """
    is_steel = label != NOT_STEEL
    label = np.where(is_steel, label, Constituent.UNRESOLVED)
    to_percent = 100 / (truth.area[is_steel].sum() or 1)
    given = np.bincount(label, truth.area * is_steel * to_percent, len(CONSTITUENTS))
    confusion = [np.bincount(label, known * to_percent, len(CONSTITUENTS)) for known in truth.known_area.T]
    error = (
        fraction_error(dict(zip(CONSTITUENTS, given, strict=True)), truth.percent) if truth.percent else None
    )
    return SteelScore(error, np.array(confusion))


def fraction_error(given: Mapping[str, float], true: Mapping[str, float]) -> float:
    """Give the share of area that is counted under a wrong name, in points: half the summed differences.

    Constituents that true leaves out are compared as one remainder.
    """
    gaps = {name: sum(given[part] for part in name.split("+")) - value for name, value in true.items()}
    for name in [name for name in gaps if "+" in name]:  # a part that is stated too must not count twice
        gaps[name] -= sum(gaps.get(part, 0.0) for part in name.split("+"))
    return float(sum(map(abs, gaps.values())) + abs(sum(gaps.values()))) / 2


def score_labelers(steels: Iterable[Steel], labelers: Sequence[Labeler]) -> list[Score]:
    """Score each labeler in one pass through the steels, so that they need not all be in memory."""
    scores: list[list[SteelScore]] = [[] for _ in labelers]
    for steel in steels:
        for own, labeler in zip(scores, labelers, strict=True):
            own.append(score_steel(steel.truth, steel.labelled_by(labeler)))
    return [Score(own) for own in scores]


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
