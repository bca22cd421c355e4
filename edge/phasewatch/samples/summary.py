"""What the dashboard and the report say of a sample, beyond its totals."""

from dataclasses import dataclass

import numpy as np

from phasewatch.constituents.names import BAINITE_AND_MARTENSITE, FIGURES
from phasewatch.samples.sample import Sample
from phasewatch.samples.statistics import Estimate, Pooled, outlying_fields, pool
from phasewatch.samples.verdict import Check, labelling_allowance

MOST_RUNNING_STEPS = 40
TRACE_PERCENT = 0.05


@dataclass(frozen=True)
class FigureRow:
    name: str
    estimate: Estimate
    labelling_error_points: float | None
    check: Check | None


def figure_rows(sample: Sample) -> list[FigureRow]:
    """The figures that are present or have limits."""
    if (totals := sample.totals) is None:
        return []
    checks = {check.name: check for check in sample.verdict.checks} if sample.verdict else {}
    present = {name: estimate.mean > 0 for name, estimate in totals.estimates.items()}
    present[BAINITE_AND_MARTENSITE] = (
        min(totals.percent["bainite"], totals.percent["martensite"]) >= TRACE_PERCENT
    )
    return [
        FigureRow(
            name,
            totals.estimates[name],
            labelling_allowance(totals, name, sample.fraction_error),
            checks.get(name),
        )
        for name in FIGURES
        if present[name] or name in checks
    ]


def running_totals(sample: Sample) -> list[Pooled]:
    """The totals after the first field, the second, and so on; for a large sample, after some of them."""
    percents = [field.percent or {} for field in sample.counted]
    areas_um2 = [field.record.area_um2 for field in sample.counted]
    counts = np.linspace(1, len(percents), min(len(percents), MOST_RUNNING_STEPS)).round().astype(int)
    return [pool(percents[:count], areas_um2[:count]) for count in counts]


def outliers(sample: Sample) -> dict[str, str]:
    """The ids of outlying fields, each with the constituent that sets it apart."""
    found = outlying_fields([field.percent or {} for field in sample.counted])
    return {sample.counted[position].id: name for position, name in found.items()}
