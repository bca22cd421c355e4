"""One sample's row of the sample sheet."""

from collections.abc import Iterable
from typing import Literal

import msgspec

from phasewatch.ms_sigma.specimen import Specimen


class SampleRow(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Stored as JSON, so a field is never renamed."""

    sample: str = ""
    grade: str | None = None
    constituents: str | None = None
    """As typed, such as "ferrite,tempered:martensite"."""
    decision: Literal["guard", "simple"] | None = None
    specimen: Specimen = Specimen()
    ms_sigma_measured_c: float | None = None
    measured_percent: dict[str, float] = {}
    """By constituent."""
    min_percent: dict[str, float] = {}
    max_percent: dict[str, float] = {}
    """By constituent, or by any other name, which may be a class of the sample's grade."""
    min_grain_um: dict[str, float] = {}
    max_grain_um: dict[str, float] = {}
    min_g: dict[str, float] = {}
    max_g: dict[str, float] = {}
    """Limits on the grain diameter and on the ASTM grain size number, by constituent."""
    questions: tuple[str, ...] = ()
    """One for each cell that may be a limit and was not understood. Each says how to settle it."""
    advice: tuple[str, ...] = ()
    """How to improve the sheet. Reports do not print it."""
    notes: dict[str, str] = {}
    """Cells of unknown columns, by heading."""

    @property
    def measured_at_anneal_c(self) -> float | None:
        """The measured Ms^σ if it is that of the austenite at the anneal, which the CNN learns."""
        return self.ms_sigma_measured_c if self.specimen.ms_sigma_kind == "anneal" else None


def rows_by_sample(rows: Iterable[SampleRow]) -> dict[str, SampleRow]:
    """Index the named rows. A sample whose rows disagree gets a fault, since either might be meant."""
    named: dict[str, SampleRow] = {}
    for row in rows:
        if not row.sample:
            continue
        first = named.setdefault(row.sample, row)
        if first is not row and msgspec.structs.replace(row, notes=first.notes, advice=first.advice) != first:
            fault = f"The sheet has several rows for {row.sample}, and they differ. Keep one, or rename them."
            named[row.sample] = SampleRow(sample=row.sample, specimen=Specimen(fault=fault))
    return named
