"""Our labelers, the ablation of their steps, the paper's method and its baselines, on the same steels."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from phasewatch.constituents.labeler import Labeler
from phasewatch.constituents.names import BCC_CONSTITUENTS, NOT_STEEL, Constituent
from phasewatch.grains.feature_names import PAPER_FEATURES
from phasewatch_train.data.steels import Steel
from phasewatch_train.evaluation.baselines import Clusterer
from phasewatch_train.evaluation.scores import Score, SteelScore, score_best_naming, score_steel
from phasewatch_train.labeler.paper import FEWEST_GRAINS, standardisation
from phasewatch_train.progress import Progress

_UNSTATED_PERCENT = 1.0


@dataclass(frozen=True)
class Comparison:
    basis: str
    """What the methods were scored on, in words."""
    steels: list[str]
    scores: dict[str, Score]
    """By method, the model in use first."""


def compare(
    basis: str,
    steels: Iterable[Steel],
    labelers: Mapping[str, Labeler],
    clusterers: Mapping[str, Clusterer],
    seed: int,
    progress: Progress,
) -> Comparison:
    """Score every method in one pass through the steels, so that they need not all be in memory."""
    names = []
    scores: dict[str, list[SteelScore]] = {method: [] for method in (*labelers, *clusterers)}
    for steel in steels:
        names.append(steel.name)
        for method, labeler in labelers.items():
            scores[method].append(score_steel(steel.truth, steel.labelled_by(labeler)))
        for done, (method, clusterer) in enumerate(clusterers.items(), 1):
            scores[method].append(score_clusters(steel, clusterer, seed))
            progress(f"Baselines on steel {len(names)}", done, len(clusterers))
    return Comparison(basis, names, {method: Score(own) for method, own in scores.items()})


def score_clusters(steel: Steel, clusterer: Clusterer, seed: int) -> SteelScore:
    """Score one clustering method on one steel.

    Only what our network would name is clustered: austenite comes from the indexed phase here too.
    """
    label = np.concatenate([field.indexed_as for field in steel.fields])
    label[np.concatenate([field.features["is_dark"] for field in steel.fields]) > 0] = NOT_STEEL
    clustered = label == Constituent.UNRESOLVED
    columns = [np.concatenate([field.features[name] for field in steel.fields]) for name in PAPER_FEATURES]
    features = np.column_stack(columns)[clustered]
    count = constituent_count(steel.truth.percent)
    if count == 1 or len(features) < FEWEST_GRAINS:
        return score_best_naming(steel.truth, label, clustered, np.zeros(len(features), np.intp))
    offset, scale = standardisation(features)
    codes = clusterer(np.ascontiguousarray((features - offset) / scale), count, seed)
    return score_best_naming(steel.truth, label, clustered, codes)


def constituent_count(percent: Mapping[str, float]) -> int:
    """Count a steel's bcc constituents. Whatever its figures leave unnamed counts as one more."""
    named = {name: share for name, share in percent.items() if "+" not in name}
    count = sum(named.get(name, 0) > 0 for name in BCC_CONSTITUENTS)
    count += sum(named.values()) < 100 - _UNSTATED_PERCENT
    count += "bainite+martensite" in percent and not named.keys() & set(BCC_CONSTITUENTS)
    return min(max(count, 1), len(BCC_CONSTITUENTS))
