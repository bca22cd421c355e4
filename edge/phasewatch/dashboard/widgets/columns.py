"""How samples and scans read as rows of a table."""

from collections.abc import Callable

from rich.text import Text

from phasewatch.constituents.names import CONSTITUENTS
from phasewatch.dashboard.marks import (
    DOUBT,
    FAINT,
    GOOD,
    lettered,
    named,
    outcome_mark,
    path_end,
    plain,
    stacked_bar,
)
from phasewatch.dashboard.widgets.rows import Cell, TableColumn, from_width
from phasewatch.rendering.wording import composition_text, estimate_text, fields_advice, ms_text, short_time
from phasewatch.samples.advice import GOOD_HIT_RATE, advise
from phasewatch.samples.field import Field
from phasewatch.samples.image import Image
from phasewatch.samples.sample import Sample
from phasewatch.samples.statistics import more_fields_needed
from phasewatch.samples.status import field_count

Scan = Field | Image


def scan_key(scan: Scan) -> str:
    """The same while later versions of the scan arrive."""
    return scan.versions.records[0].id


def scan_advice(scan: Scan) -> list[str]:
    if isinstance(scan, Image):
        return []
    record = scan.record
    return advise(record.measured_points, record.indexed_points, record.grains, record.step_um)


def scan_state(scan: Scan) -> Text:
    if scan.not_counted:
        return plain(f"– {scan.not_counted}", DOUBT)
    if remarks := [*scan.warnings, *scan_advice(scan)]:
        return Text.assemble(("✔ ", GOOD), plain(f"! {remarks[0]}", DOUBT))
    return Text("✔ counted" if isinstance(scan, Field) else "✔ stored", GOOD)


def scan_bar(scan: Scan) -> Cell:
    return stacked_bar(scan.percent) if isinstance(scan, Field) else Text("SEM image", FAINT)


def scan_percent(scan: Scan) -> str:
    return composition_text(scan.percent or {}) if isinstance(scan, Field) else ""


def hit_rate(scan: Scan) -> Text:
    if isinstance(scan, Image):
        return Text()
    return Text(f"{100 * scan.record.hit_rate:.1f}", DOUBT if scan.record.hit_rate < GOOD_HIT_RATE else "")


def sample_bar(sample: Sample) -> Cell:
    return stacked_bar(sample.totals.percent if sample.totals else None)


def sample_advice(sample: Sample) -> str:
    return fields_advice(sample.totals) if sample.totals else ""


def verdict_mark(sample: Sample) -> Text:
    return outcome_mark(sample.verdict.outcome) if sample.verdict else Text()


def figure_columns(width: int) -> list[TableColumn[Sample]]:
    """Every constituent with its interval where the table is this wide, and else only the largest."""
    return [
        TableColumn("Largest, %", _largest, 13, shown=range(width)),
        *(
            TableColumn(
                named(name), _figure(name), max(11, len(name) + 2), right=True, shown=from_width(width)
            )
            for name in CONSTITUENTS
        ),
    ]


def sample_columns() -> list[TableColumn[Sample]]:
    return [
        TableColumn("Sample", lambda sample: path_end(sample.name), 16, grow=2),
        TableColumn("n", lambda sample: str(field_count(sample)), 3, right=True, shown=range(100)),
        TableColumn("Fields", lambda sample: str(field_count(sample)), 6, right=True, shown=from_width(100)),
        TableColumn("More", _more_fields, 4, right=True, shown=from_width(100)),
        TableColumn("Fractions", sample_bar, 9, grow=3),
        *figure_columns(195),
        TableColumn("Ms^σ °C @MPa", lambda sample: _ms(sample, short=True), 14, shown=range(130)),
        TableColumn("Ms^σ", _ms, 30, shown=from_width(130)),
        TableColumn("Verdict", verdict_mark, 11),
        TableColumn("Latest", lambda sample: short_time(sample.last_arrival), 8, shown=from_width(110)),
    ]


def _figure(name: str) -> Callable[[Sample], Text]:
    def cell(sample: Sample) -> Text:
        estimate = sample.totals.estimates[name] if sample.totals else None
        return Text(estimate_text(estimate)) if estimate and estimate.mean else Text("·", FAINT)

    return cell


def _largest(sample: Sample) -> Text:
    if sample.totals is None:
        return Text("no totals", FAINT)
    name = max(CONSTITUENTS, key=sample.totals.percent.__getitem__)
    return Text.assemble(lettered(name), " ", estimate_text(sample.totals.estimates[name]))


def _more_fields(sample: Sample) -> str:
    return f"+{more}" if sample.totals and (more := more_fields_needed(sample.totals)) else ""


def _ms(sample: Sample, short: bool = False) -> Text:
    ms = sample.ms
    if ms.ms_c is None and ms.ms_sigma_c is None:
        return Text()
    if ms.ms_sigma_c is None:
        value = f"Ms {ms.ms_c:.0f}" + ("" if short else " °C")
    else:
        value = ("{:.0f} @{:.0f}" if short else "{:.0f} °C at {:.0f} MPa").format(
            ms.ms_sigma_c, ms.stress_mpa
        )
    return Text.assemble(value, (f" {ms.method[:4] if short else ms.method}", FAINT))


def ms_line(sample: Sample) -> Text:
    return plain(ms_text(sample.ms), FAINT if sample.ms.method == "none" else "")
