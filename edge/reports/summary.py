"""What the dashboard and the report say of a sample, beyond its totals."""

from dataclasses import dataclass

import numpy as np

from edge.grains.grains import Grains
from edge.reports.wording import check_text, counted, estimate_text, ms_text
from edge.samples.field import Field
from edge.samples.grain_size import GrainCount, count_grains
from edge.samples.sample import Sample
from edge.samples.sheet import row_pairs
from edge.samples.statistics import (
    BAINITE_AND_MARTENSITE,
    FIGURES,
    Estimate,
    Pooled,
    outlying_fields,
    pool,
)
from edge.samples.verdict import Check, labelling_allowance
from edge.store.store import Store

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


def stored_grains(store: Store, field: Field) -> Grains:
    from edge.store.maps import load_grain_map, load_grain_table

    return Grains(load_grain_map(store, field.id), *load_grain_table(store, field.id))


def stored_grain_counts(store: Store, field: Field) -> dict[str, GrainCount]:
    from edge.samples.corrections import corrected_labelling

    point_area_um2 = field.record.area_um2 / field.record.measured_points
    return count_grains(stored_grains(store, field), corrected_labelling(store, field).label, point_area_um2)


def standing_text(sample: Sample) -> str:
    """A sample in one line."""
    figures = ", ".join(f"{row.name} {estimate_text(row.estimate)}" for row in figure_rows(sample))
    parts = [f"{counted(len(sample.counted), 'field')}; {figures}" if figures else "no totals"]
    parts += [sample.verdict.outcome] if sample.verdict else []
    if sample.row and (sample.row.specimen.composition or sample.ms.method != "none"):
        parts.append(ms_text(sample.ms))
    return f"{sample.name}: {'; '.join(parts)}"


def sample_notes(sample: Sample) -> list[str]:
    """All that qualifies the figures, in sentences."""
    checks = sample.verdict.checks if sample.verdict else ()
    notes = [f"{check.outcome.title()}: {check_text(check)}" for check in checks]
    notes += [*sample.warnings, *sample.ms.warnings, *sample.ms.assumptions]
    if sample.model and sample.step_um:
        notes.append(f"Labelled by {sample.model}, at a step of {sample.step_um:g} µm.")
    if sample.row and (pairs := row_pairs(sample.row)):
        notes.append(f"Sample sheet: {', '.join(pairs)}")
    return notes + [
        f"{heading}: {cell}" for heading, cell in (sample.row.notes if sample.row else {}).items()
    ]
