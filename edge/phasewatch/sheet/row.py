"""One sample's row of the sample sheet."""

from collections.abc import Iterable

import msgspec

from phasewatch.ms_sigma.specimen import Specimen


class SampleRow(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Stored as JSON, so a field is never renamed."""

    sample: str = ""
    specimen: Specimen = Specimen()
    ms_sigma_measured_c: float | None = None
    measured_percent: dict[str, float] = {}
    """By constituent, as are the limits."""
    min_percent: dict[str, float] = {}
    max_percent: dict[str, float] = {}
    notes: dict[str, str] = {}
    """Cells of unknown columns, by heading."""


def rows_by_sample(rows: Iterable[SampleRow]) -> dict[str, SampleRow]:
    """The named rows. A sample whose rows disagree gets a fault, since either might be meant."""
    named: dict[str, SampleRow] = {}
    for row in rows:
        if not row.sample:
            continue
        first = named.setdefault(row.sample, row)
        if first is not row and msgspec.structs.replace(row, notes=first.notes) != first:
            fault = f"The sheet has several rows for {row.sample}, and they differ. Keep one, or rename them."
            named[row.sample] = SampleRow(sample=row.sample, specimen=Specimen(fault=fault))
    return named
