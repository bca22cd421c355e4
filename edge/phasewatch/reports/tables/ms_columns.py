"""The sample table's columns on the martensite start. No column mixes the two kinds of Ms^σ."""

from collections.abc import Callable
from typing import Any

from phasewatch.ms_sigma.estimate import MsEstimate
from phasewatch.ms_sigma.retained import RetainedAustenite
from phasewatch.reports.tables.columns import ExportColumn
from phasewatch.samples.sample import Sample


def _anneal(
    name: str, unit: str, meaning: str, value: Callable[[MsEstimate], Any], kind: type = float
) -> ExportColumn[Sample]:
    return ExportColumn(name, unit, f"Austenite at the anneal: {meaning}", lambda each: value(each.ms), kind)


def _retained(
    name: str, unit: str, meaning: str, value: Callable[[RetainedAustenite], Any], kind: type = float
) -> ExportColumn[Sample]:
    def cell(sample: Sample) -> Any:
        return value(sample.ms_figures.retained) if sample.ms_figures.retained else None

    return ExportColumn(f"retained_{name}", unit, f"Retained austenite: {meaning}", cell, kind)


def _measured_at_anneal(sample: Sample) -> float | None:
    return sample.ms_figures.measured_c if sample.ms_figures.kind == "anneal" else None


MS_COLUMNS: list[ExportColumn[Sample]] = [
    _anneal("ms_c", "°C", "estimated martensite start without stress", lambda ms: ms.ms_c),
    _anneal("ms_sigma_c", "°C", "estimated Ms^σ at the stress given", lambda ms: ms.ms_sigma_c),
    _anneal(
        "ms_low_c",
        "°C",
        "start of the 95 % interval of Ms^σ, or else of Ms",
        lambda ms: ms.interval_c and ms.interval_c[0],
    ),
    _anneal("ms_high_c", "°C", "end of that interval", lambda ms: ms.interval_c and ms.interval_c[1]),
    _anneal("stress_mpa", "MPa", "the stress, with tension positive", lambda ms: ms.stress_mpa),
    _anneal("ms_method", "", "the method of the estimate", lambda ms: ms.method, str),
    ExportColumn(
        "anneal_ms_sigma_measured_c", "°C", "Austenite at the anneal: measured Ms^σ", _measured_at_anneal
    ),
    ExportColumn("md30_c", "°C", "Md30 of an austenitic stainless steel", lambda each: each.ms.md30_c),
    ExportColumn(
        "retained_ms_sigma_c",
        "°C",
        "Retained austenite: Ms^σ as measured, or else the indicative estimate",
        lambda each: each.ms_figures.retained_c,
    ),
    ExportColumn(
        "retained_basis",
        "",
        "Whether that is measured or indicative",
        lambda each: each.ms_figures.retained_basis,
        str,
    ),
    _retained("estimate_c", "°C", "the indicative estimate of Ms^σ", lambda r: r.estimate_c),
    _retained("low_c", "°C", "start of its range, which is judgement", lambda r: r.interval_c[0]),
    _retained("high_c", "°C", "end of that range", lambda r: r.interval_c[1]),
    _retained("p10_c", "°C", "a tenth of the area has a lower Ms^σ", lambda r: r.spread_c and r.spread_c[0]),
    _retained("p90_c", "°C", "a tenth of the area has a higher Ms^σ", lambda r: r.spread_c and r.spread_c[1]),
    _retained("standard_error_k", "K", "standard error between fields", lambda r: r.standard_error_k),
    _retained("carbon", "wt%", "the carbon that the estimate uses", lambda r: r.carbon),
    _retained("carbon_source", "", "where that comes from", lambda r: r.carbon_source, str),
    _retained("width_um", "µm", "mean width in the maps", lambda r: r.width_um),
    _retained("film_share", "", "share of its area that is film, from 0 to 1", lambda r: r.film_share),
    _retained("stress_mpa", "MPa", "the stress, with tension positive", lambda r: r.stress_mpa),
    _retained("load_direction", "", "the direction of the load", lambda r: r.load_direction, str),
    _retained(
        "shift_k",
        "K",
        "shift by the grade's measured samples",
        lambda r: r.grade_shift and r.grade_shift.shift_k,
    ),
    _retained(
        "leave_one_out_error_k",
        "K",
        "leave-one-out error of that shift",
        lambda r: r.grade_shift and r.grade_shift.leave_one_out_error_k,
    ),
]
