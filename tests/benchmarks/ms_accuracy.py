"""The physical estimate against measured, unloaded Ms. Needs PHASEWATCH_REAL_DATA."""

import os
from pathlib import Path

import numpy as np

from phasewatch.ms_sigma.correction import MOST_WT
from phasewatch.ms_sigma.olson_cohen import OlsonCohen
from phasewatch.ms_sigma.specimen import Specimen
from phasewatch_train.ms_sigma.measured_ms import cross_validate, predict, read_measured, score
from tests.benchmarks.measuring import print_rows


def rows():
    folder = Path(os.environ["PHASEWATCH_REAL_DATA"]) / "ms"
    table, sized = read_measured(folder / "ms_measured.csv"), read_measured(folder / "ms_grain_size.csv")
    held_out = cross_validate(table)
    yield "Ms, compositions held out", f"{held_out.mae_k:.1f} K", "under 19.5 K; aim 17 K"
    yield "Ms, of those the low-alloy steels", f"{held_out.low_alloy_mae_k:.1f} K", "under 17.7 K; aim 15 K"
    yield "Ms, rows declined", f"{held_out.declined_percent:.1f} %", "at most 5 %"
    yield "Ms, held-out rows inside the interval", f"{held_out.coverage_percent:.1f} %", "90 to 98 %"
    yield "Ms against grain size", f"{score(sized, predict(sized)).mae_k:.1f} K", "at most 12 K"

    model = OlsonCohen(folder / "mc_fe_v2.059.pycalphad.tdb")
    estimates = [
        model.estimate(Specimen(composition=steel)) for steel in table[list(MOST_WT)].to_dict("records")
    ]
    baseline = score(
        table, np.array([(one.ms_c, *(one.interval_c or (None, None))) for one in estimates], float)
    )
    count = sum(one.ms_c is not None for one in estimates)
    yield f"Olson-Cohen on the {count} rows that it covers", f"{baseline.mae_k:.1f} K", ""
    yield "Olson-Cohen, rows inside its interval", f"{baseline.coverage_percent:.1f} %", ""


if __name__ == "__main__":
    print_rows(rows())
