"""The tables of `export`: a header, then a row for each sample, field or grain."""

from collections.abc import Iterator, Sequence
from typing import Any

from phasewatch.constituents.names import CONSTITUENTS, FIGURES
from phasewatch.rendering.wording import full_time
from phasewatch.samples.sample import Sample
from phasewatch.samples.status import field_count
from phasewatch.store.store import Store

Row = Sequence[Any]
DECIMALS = 3


def sample_table(samples: Sequence[Sample]) -> Iterator[Row]:
    figures = (f"{name}_{part}" for name in FIGURES for part in ("percent", "ci95"))
    yield (
        "sample", "fields", *figures, "labeler_error_points", "verdict", "step_um", "model", "images",
        "ms_c", "ms_sigma_c", "ms_low_c", "ms_high_c", "stress_mpa", "ms_method", "warnings",
    )  # fmt: skip
    for sample in samples:
        estimates = [sample.totals.estimates[name] if sample.totals else None for name in FIGURES]
        ms = sample.ms
        yield _rounded(
            sample.name,
            field_count(sample),
            *(part for each in estimates for part in ((each.mean, each.ci95) if each else (None, None))),
            sample.fraction_error,
            sample.verdict and sample.verdict.outcome,
            sample.step_um and f"{sample.step_um:g}",
            sample.model,
            sum(image.counted for image in sample.images),
            *(ms.ms_c, ms.ms_sigma_c, *(ms.interval_c or (None, None)), ms.stress_mpa, ms.method),
            " ".join(sample.warnings),
        )


def field_table(samples: Sequence[Sample]) -> Iterator[Row]:
    yield (
        "sample", "field", "file", "arrived", "counted", "not_counted",
        *(f"{name}_percent" for name in CONSTITUENTS), "hit_rate_percent", "mean_kam_deg",
        "area_um2", "step_um", "points", "grains", "corrections", "model", "sha256",
    )  # fmt: skip
    for sample in samples:
        for field in sample.fields:
            record = field.record
            percent = field.percent or dict.fromkeys(CONSTITUENTS)
            yield (
                *(sample.name, field.id, field.file, full_time(field.time), field.counted, field.not_counted),
                *_rounded(*percent.values(), 100 * record.hit_rate, record.mean_kam_deg),
                *(f"{record.area_um2:.7g}", f"{record.step_um:.6g}", record.points, record.grains),
                *(len(field.corrections), field.model, record.source.sha256),
            )


def grain_table(samples: Sequence[Sample], store: Store) -> Iterator[Row]:
    """Holds one field in memory at a time."""
    from phasewatch.reports.grain_table import GRAIN_HEADER, grain_rows
    from phasewatch.samples.corrections import corrected_grains
    from phasewatch.samples.loading import load_analysis

    yield "sample", "field", "file", "counted", *GRAIN_HEADER
    for sample in samples:
        for field in sample.fields:
            if field.percent:
                analysis, start = (
                    load_analysis(store, field),
                    (sample.name, field.id, field.file, field.counted),
                )
                for row in grain_rows(
                    analysis.measurement, analysis.labelling, corrected_grains(store, field)
                ):
                    yield start + row


def _rounded(*cells: Any) -> list[Any]:
    return [round(cell, DECIMALS) if isinstance(cell, float) else cell for cell in cells]
