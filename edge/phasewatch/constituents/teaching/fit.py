"""Fitting a grade's head to answers. It takes milliseconds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import msgspec
import numpy as np
from numpy.typing import NDArray

from phasewatch.constituents.names import BCC_CONSTITUENTS, FIRST_CLASS, legend_of
from phasewatch.constituents.spec import Input, LabelerSpec
from phasewatch.constituents.teaching.declared import Declared
from phasewatch.constituents.teaching.head import BCC_CODES, Head, Weights, among, labeler_scores, softmax
from phasewatch.grains.features import Features

RIDGE = 0.3
INPUT_LENGTH = 1.8
"""The typical length of a grain's vector of inputs."""
SLIP_RATE = 0.15
"""The share of answers that may be wrong. One slip then does not rename all grains of its kind."""
CLUSTER_WEIGHT = 0.3
"""Of a linear discriminant of all the grains. It is reached at CLUSTER_AFTER_ANSWERS."""
CLUSTER_AFTER_ANSWERS = 20
_CLUSTER_ROUNDS, _SHRINKAGE, _LEAST_CLUSTER_SHARE = 3, 0.5, 0.01
_LEAST_DEVIATION = 0.05
_OF_THE_SURROUNDINGS = ("map_", "far_")
"""Such inputs follow a field's fractions, and would carry them over to samples with other fractions."""


@dataclass(frozen=True)
class Examples:
    """Regions, as the labeler sees them."""

    features: NDArray[np.float32]
    """(n, features)"""
    probabilities: NDArray[np.float32]
    """(n, 4) the labeler's own, by BCC_CONSTITUENTS."""

    def __len__(self) -> int:
        return len(self.features)

    def __getitem__(self, rows: NDArray | list[int]) -> "Examples":
        return Examples(self.features[rows], self.probabilities[rows])


def joined(parts: Sequence[Examples]) -> Examples:
    return Examples(np.vstack([p.features for p in parts]), np.vstack([p.probabilities for p in parts]))


def _standardised(inputs: Sequence[Input], typical: Examples, area: NDArray[np.float64]) -> tuple[Input, ...]:
    """Scale the labeler's inputs to the spread of the grade's own grains, weighted by their (n,) area."""
    inputs = tuple(each for each in inputs if not each.feature.startswith(_OF_THE_SURROUNDINGS))
    values = LabelerSpec(inputs, ()).network_inputs(typical.features).astype(np.float64)
    centre = np.average(values, 0, area)
    means, deviations = centre.tolist(), np.sqrt(np.average((values - centre) ** 2, 0, area)).tolist()
    varying = [each for each in zip(inputs, means, deviations, strict=True) if each[2] > _LEAST_DEVIATION]
    shrink = len(varying) ** 0.5 / INPUT_LENGTH
    return tuple(
        msgspec.structs.replace(
            each, offset=each.offset + mean * each.scale, scale=each.scale * spread * shrink
        )
        for each, mean, spread in varying
    )


def fit_head(
    declared: Declared,
    inputs: Sequence[Input],
    answered: Examples,
    codes: NDArray[np.uint8],
    typical: Examples,
    area: NDArray[np.float64],
) -> Head:
    """Fit to the regions for which the user gave (n,) codes.

    inputs are the labeler's. typical holds bcc regions of the same fields, each standing for its (m,) area.
    """
    head = Head(declared, _standardised(inputs, typical, area))
    terms, typical_terms = (
        head.terms(Features.of_table(each.features), np.arange(len(each))).astype(float)
        for each in (answered, typical)
    )
    legend = legend_of(declared.classes)
    constituents = np.array([legend[code].constituent for code in codes.tolist()], np.uint8)
    is_allowed = np.isin(BCC_CONSTITUENTS, declared.allowed)

    def fit_among(columns: NDArray[np.bool_]) -> NDArray[np.float64]:
        return _fit(
            labeler_scores(among(answered.probabilities, columns)),
            terms,
            constituents[:, None] == BCC_CODES[columns],
        )

    base = labeler_scores(among(typical.probabilities, is_allowed))
    weights = _follow_clusters(fit_among(is_allowed), base, typical_terms, area, len(codes))
    head = replace(head, weights=_stored(weights))
    if not is_allowed.all():
        head = replace(head, open_weights=_stored(fit_among(np.ones_like(is_allowed))))
    if declared.classes:
        parents = np.array([each.constituent for each in declared.classes])
        chosen = codes[:, None] == FIRST_CLASS + np.arange(len(parents))
        among_own = np.where(constituents[:, None] == parents, 0.0, -50.0)
        head = replace(head, class_weights=_stored(_fit(among_own, terms, chosen)))
    return head


def _follow_clusters(
    weights: NDArray[np.float64],
    base: NDArray[np.floating],
    terms: NDArray[np.float64],
    area: NDArray[np.float64],
    answers: int,
) -> NDArray[np.float64]:
    """Move each boundary towards the gap between the grains on its two sides, which answers only hint at."""
    strength = CLUSTER_WEIGHT * min(1.0, answers / CLUSTER_AFTER_ANSWERS)
    values, area, moved = terms[:, :-1], area / area.sum(), weights
    if not values.size:
        return weights
    moments = (values.T * area) @ values
    for _ in range(_CLUSTER_ROUNDS):
        belonging = softmax(base + terms @ moved) * area[:, None]
        shares = belonging.sum(0)
        means = belonging.T @ values / shares[:, None]
        scatter = moments - (means.T * shares) @ means
        slopes = np.linalg.solve(
            scatter + _SHRINKAGE * scatter.diagonal().mean() * np.eye(len(scatter)), means.T
        )
        discriminant = np.vstack([slopes, np.log(shares) - (means.T * slopes).sum(0) / 2])
        # A constituent that these fields lack may be in later ones, so it keeps its odds against its nearest.
        distances = np.linalg.norm(means[:, None] - means, axis=2)
        nearest = np.where(shares >= _LEAST_CLUSTER_SHARE, distances, np.inf).argmin(1)
        moved = weights + strength * discriminant[:, nearest]
    return moved


def _stored(weights: NDArray[np.float64]) -> Weights:
    return tuple(tuple(row.tolist()) for row in np.round(weights, 4))


def _fit(
    base: NDArray[np.floating], terms: NDArray[np.float64], chosen: NDArray[np.bool_]
) -> NDArray[np.float64]:
    """Find the most likely weights, from (n, k) log probabilities, (n, terms) and (n, k) answers."""
    from scipy.optimize import minimize

    usable = chosen.any(1)
    base, terms, chosen = base[usable], terms[usable], chosen[usable]
    shape = terms.shape[1], chosen.shape[1]

    def loss(flat: NDArray[np.float64], slip_rate: float) -> tuple[float, NDArray[np.float64]]:
        given = softmax(base + terms @ flat.reshape(shape))
        joint = given * ((1 - slip_rate) * chosen + slip_rate / shape[1])
        likelihood = joint.sum(1, keepdims=True)
        slope = terms.T @ (given - joint / likelihood)
        return RIDGE / 2 * flat @ flat - np.log(likelihood).sum(), slope.ravel() + RIDGE * flat

    # With slips there are two optima: that the labeler is wrong, or that the user is. Start from the first.
    flat: NDArray[np.float64] = np.zeros(shape).ravel()
    for slip_rate in (0.0, SLIP_RATE):
        flat = minimize(loss, flat, (slip_rate,), "L-BFGS-B", jac=True).x
    return flat.reshape(shape)
