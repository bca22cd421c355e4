"""A table of measured Ms, and how well the physical estimate does on compositions kept out of its fit."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from phasewatch.errors import Refusal
from phasewatch.ms_sigma.correction import MOST_WT, Correction, why_out_of_range
from phasewatch.ms_sigma.physical import physical_estimates
from phasewatch.ms_sigma.specimen import Specimen
from phasewatch.ms_sigma.thermodynamics import closed_form_ms_c
from phasewatch.sheet.by_key import plain_number
from phasewatch.sheet.tables import TableRow, read_table
from phasewatch_train.ms_sigma.correction_fit import composition_groups, fit_correction

_USUAL_GRAIN_UM = 20.0
_ROW_RANGE = (50, 5000)


@dataclass(frozen=True)
class MsScore:
    rows: int
    declined_percent: float
    mae_k: float
    low_alloy_mae_k: float
    coverage_percent: float


def read_measured(path: Path) -> pd.DataFrame:
    """Read a table of elements in wt%, Ms_K, and grain_um (NaN where unknown)."""
    rows = read_table(path, ("C", "Ms_K"), (*MOST_WT, "grain_um"), ("wt", "pct"))
    table = pd.DataFrame(map(_numbers, rows), columns=[*MOST_WT, "grain_um", "Ms_K"], dtype=float)
    table = table.fillna(dict.fromkeys(MOST_WT, 0)).dropna(subset="Ms_K").reset_index(drop=True)
    if not _ROW_RANGE[0] <= len(table) <= _ROW_RANGE[1] or (table < 0).any(axis=None):
        raise Refusal(f"{path} must have {_ROW_RANGE[0]} to {_ROW_RANGE[1]} rows, and no negative value.")
    return table


def _numbers(row: TableRow) -> dict[str, float | None]:
    numbers = {heading: plain_number(cell) for heading, cell in row.cells.items() if cell}
    if unclear := [heading for heading, number in numbers.items() if number is None]:
        raise Refusal(f"In row {row.number} of the table of measured Ms, {unclear[0]} is not a clear number.")
    return numbers


def fit_to(table: pd.DataFrame) -> Correction:
    specimens = _specimens(table)
    kept = [why_out_of_range(specimen.composition) is None for specimen in specimens]
    closed_form_c = [closed_form_ms_c(one.composition, one.grain_um or _USUAL_GRAIN_UM) for one in specimens]
    residual_k = table["Ms_K"].to_numpy() - 273.15 - closed_form_c
    return fit_correction(table[list(MOST_WT)].to_numpy()[kept], residual_k[kept])


def predict(table: pd.DataFrame, correction: Correction | None = None) -> NDArray[np.float64]:
    """Estimate Ms and its interval as users get them: (rows, 3) in °C, and NaN where declined."""
    estimates = physical_estimates(_specimens(table), correction)
    return np.array([(one.ms_c, *(one.interval_c or (None, None))) for one in estimates], float)


def cross_validate(table: pd.DataFrame, folds: int = 5) -> MsScore:
    """Score the fit with whole compositions held out. Each fold finds its own kernel settings."""
    group = composition_groups(table[list(MOST_WT)].to_numpy())
    fold = np.random.default_rng(0).permutation(group.max() + 1)[group] % folds
    predicted = np.empty((len(table), 3))
    for held in range(folds):
        predicted[fold == held] = predict(table[fold == held], fit_to(table[fold != held]))
    return score(table, predicted)


def score(table: pd.DataFrame, predicted: NDArray[np.float64]) -> MsScore:
    measured_c, (ms_c, low_c, high_c) = table["Ms_K"].to_numpy() - 273.15, predicted.T
    given = ~np.isnan(ms_c)
    alloy_wt = table[list(MOST_WT)].sum(axis=1) - table["C"]
    low_alloy = ((alloy_wt <= 8) & (table["C"] <= 1.2) & (table["N"] <= 0.03)).to_numpy()
    errors_k = pd.Series(np.abs(ms_c - measured_c))
    return MsScore(
        rows=len(table),
        declined_percent=100 * float(np.mean(~given)),
        mae_k=errors_k.mean(),
        low_alloy_mae_k=errors_k[low_alloy].mean(),
        coverage_percent=100 * float(np.mean(((low_c <= measured_c) & (measured_c <= high_c))[given])),
    )


def _specimens(table: pd.DataFrame) -> list[Specimen]:
    return [
        Specimen(composition=composition, grain_um=grain_um if grain_um > 0 else None)
        for composition, grain_um in zip(
            table[list(MOST_WT)].to_dict("records"), table["grain_um"], strict=True
        )
    ]
