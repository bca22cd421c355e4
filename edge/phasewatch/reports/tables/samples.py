"""The table with a row for each sample."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from phasewatch.constituents.names import FIGURES
from phasewatch.reports.tables.columns import ExportColumn
from phasewatch.reports.tables.sheet_columns import sheet_columns
from phasewatch.samples.sample import Sample
from phasewatch.samples.statistics import Estimate
from phasewatch.samples.status import field_count

SampleColumn = ExportColumn[Sample]


def sample_columns(samples: Sequence[Sample]) -> list[SampleColumn]:
    """List the columns that these samples need: ours, then those of their sheet."""
    ours = [
        SampleColumn("sample", "", "The sample's name", lambda each: each.name, str),
        SampleColumn("fields", "", "EBSD fields that count", field_count, int),
        *(column for name in FIGURES for column in _fraction_columns(name)),
        SampleColumn("labeler_error_points", "", "", lambda each: each.fraction_error),
        SampleColumn(
            "verdict", "", "pass, fail or undecided", lambda each: each.verdict and each.verdict.outcome, str
        ),
        SampleColumn("step_um", "µm", "The commonest step of the fields", lambda each: each.step_um),
        SampleColumn("model", "", "The labeler", lambda each: each.model, str),
        SampleColumn("images", "", "SEM images that count", _image_count, int),
        SampleColumn("ms_c", "°C", "Martensite start without stress", lambda each: each.ms.ms_c),
        SampleColumn("ms_sigma_c", "°C", "Ms^σ", lambda each: each.ms.ms_sigma_c),
        SampleColumn("ms_low_c", "°C", "", lambda each: each.ms.interval_c and each.ms.interval_c[0]),
        SampleColumn("ms_high_c", "°C", "", lambda each: each.ms.interval_c and each.ms.interval_c[1]),
        SampleColumn("stress_mpa", "MPa", "", lambda each: each.ms.stress_mpa),
        SampleColumn("ms_method", "", "", lambda each: each.ms.method, str),
        SampleColumn("warnings", "", "What qualifies the figures", lambda each: " ".join(each.warnings), str),
    ]
    taken = {column.name.casefold() for column in ours}
    for column in sheet_columns(samples):
        while column.name.casefold() in taken:
            column = replace(column, name=f"sheet_{column.name}")
        taken.add(column.name.casefold())
        ours.append(column)
    return ours


def _image_count(sample: Sample) -> int:
    return sum(image.counted for image in sample.images)


def _fraction_columns(name: str) -> list[SampleColumn]:
    def of_estimate(part: Callable[[Estimate], Any]) -> Callable[[Sample], Any]:
        return lambda sample: part(sample.totals.estimates[name]) if sample.totals else None

    return [
        SampleColumn(f"{name}_percent", "%", f"Area of {name}", of_estimate(lambda each: each.mean)),
        SampleColumn(
            f"{name}_ci95",
            "%",
            "Half-width of the 95 % interval from sampling alone",
            of_estimate(lambda each: each.ci95),
        ),
    ]
