"""The best guess at a lab's grains, from the starter, the lab's evidence and the grains themselves."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special

from phasewatch.constituents.names import BCC_CONSTITUENTS
from phasewatch_train.data.examples import CLASSES, GrainTable
from phasewatch_train.data.lab_grains import LabGrains

Shares = NDArray[np.float64]
"""(grains, CLASSES) probabilities."""

ROUNDS = 3
_CONFIDENT = 0.85
_LEAST_CONFIDENT_AREA = 0.12
"""Of some one field. With less, it may be the starter's mistake, which self-training would only confirm."""
_SHRINKAGE = 0.003
_STARTER_WEIGHT, _LAB_WEIGHT = 2.0, 1.0
_HALF_WEIGHT_CORRECTIONS = 100


def correction_share(table: GrainTable) -> float:
    """Say how much the corrections weigh together, against all the uncorrected grains."""
    count = int(table.is_known.sum())
    return 0.6 * count / (count + _HALF_WEIGHT_CORRECTIONS)


def lab_anchors(
    lab: LabGrains, logits: NDArray[np.float32], inputs: NDArray[np.float32], rounds: int = ROUNDS
) -> Shares:
    """Refine the starter's logits by rounds of self-training on the grains' own inputs.

    Within one lab each constituent is a compact cloud, which a linear discriminant finds where a model for
    all labs has to hedge.
    """
    table = lab.table
    start = shares = _with_evidence(lab, _follow_corrections(table, logits, inputs))
    present = (table.sums_by_field(start > _CONFIDENT).max(0) >= _LEAST_CONFIDENT_AREA) | table.known.any(0)
    for _ in range(rounds if present.sum() > 1 else 0):
        weight = table.area * (shares.max(1) > _CONFIDENT) + table.area.sum() * _correction_weights(table)
        score = _STARTER_WEIGHT * np.log(start[:, present] + 1e-3)
        score += _LAB_WEIGHT * _discriminant(inputs, (shares * weight[:, None])[:, present])
        # A constituent that the lab does not show keeps whatever the starter gave it.
        shares = start.copy()
        shares[:, present] = special.softmax(score, 1) * start[:, present].sum(1, keepdims=True)
        shares = _with_evidence(lab, shares)
    return shares


def _correction_weights(table: GrainTable) -> NDArray[np.float64]:
    share = correction_share(table)
    return table.is_known * share / (1 - share) / max(table.is_known.sum(), 1)


def _discriminant(inputs: NDArray[np.float32], weight: Shares) -> NDArray[np.float64]:
    """Log likelihoods of Gaussian classes that share one shrunk covariance, up to a constant a grain."""
    totals = weight.sum(0) + 1e-9
    means = weight.T @ inputs / totals[:, None]
    covariance = ((inputs.T * weight.sum(1)) @ inputs - (means.T * totals) @ means) / totals.sum()
    covariance += _SHRINKAGE * np.diag(covariance.diagonal() + 0.1)
    directions = np.linalg.solve(covariance, means.T)
    return inputs @ directions - (means.T * directions).sum(0) / 2


def _follow_corrections(
    table: GrainTable, logits: NDArray[np.float32], inputs: NDArray[np.float32]
) -> Shares:
    """Tilt the logits linearly, so that grains like the corrected ones follow them.

    Users correct only what is wrong, so the other grains must pull towards the names that they have.
    """
    logits = np.maximum(special.log_softmax(logits, 1), -6) if table.is_known.any() else logits
    before = special.softmax(logits.astype(np.float64), 1)
    if not table.is_known.any():
        return before
    targets = np.where(table.is_known[:, None], table.known, before)
    weight = table.area / table.area.sum() + _correction_weights(table)
    design = np.column_stack([inputs - np.average(inputs, 0, weight), np.ones(len(inputs))])
    ridge = 0.003

    def loss_and_slope(flat: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        log_shares = special.log_softmax(logits + design @ flat.reshape(-1, CLASSES), 1)
        slope = design.T @ ((np.exp(log_shares) - targets) * weight[:, None])
        return ridge * flat @ flat / 2 - weight @ (targets * log_shares).sum(1), slope.ravel() + ridge * flat

    tilt = optimize.minimize(
        loss_and_slope,
        np.zeros(design.shape[1] * CLASSES),
        jac=True,
        method="L-BFGS-B",
        options={"maxiter": 60},
    ).x
    return special.softmax(logits + design @ tilt.reshape(-1, CLASSES), 1)


def _with_evidence(lab: LabGrains, shares: Shares) -> Shares:
    """Scale each measured sample's shares until they add up to its fractions, and impose the corrections."""
    table = lab.table
    for sample in lab.measured:
        rows = np.flatnonzero(np.isin(table.field, sample.fields))
        if len(rows):
            area = table.area[rows] / len(set(table.field[rows]))
            shares[rows] = _scaled_to(shares[rows] + 1e-6, area, sample.percent)
    shares[table.is_known] = table.known[table.is_known]
    return shares


def _scaled_to(shares: Shares, area: NDArray[np.floating], percent: Mapping[str, float]) -> Shares:
    groups = [(np.isin(BCC_CONSTITUENTS, name.split("+")), value / 100) for name, value in percent.items()]
    for _ in range(20):
        for members, wanted in groups:
            if members.any():
                have, want = (
                    np.clip(x / area.sum(), 1e-4, 1 - 1e-4)
                    for x in (area @ shares[:, members].sum(1), wanted)
                )
                shares[:, members] *= np.exp(special.logit(want) - special.logit(have))
                shares /= shares.sum(1, keepdims=True)
    return shares
