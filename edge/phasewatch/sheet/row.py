"""One sample's row of the sample sheet."""

from collections.abc import Iterable
from typing import Literal

import msgspec

from phasewatch.constituents.names import SteelClass
from phasewatch.ms_sigma.specimen import Specimen
from phasewatch.sheet.cells import squeezed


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
    """By constituent, or by a class that this row's constituents name."""
    class_limits: dict[str, tuple[float | None, float | None]] = {}
    """Least and greatest percent by any other name, which may be a class of the sample's grade."""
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


def with_classes(row: SampleRow, classes: Iterable[SteelClass]) -> SampleRow:
    """Move the class_limits that name one of these classes to min_percent and max_percent."""
    names = {squeezed(each.name + end): each.name for each in classes for end in (each.constituent.key, "")}
    least, most, unknown = dict(row.min_percent), dict(row.max_percent), dict(row.class_limits)
    for key in [key for key in unknown if squeezed(key) in names]:
        for limits, limit in zip((least, most), unknown.pop(key), strict=True):
            if limit is not None:
                limits[names[squeezed(key)]] = limit
    return msgspec.structs.replace(row, min_percent=least, max_percent=most, class_limits=unknown)


def unknown_limit_question(name: str) -> str:
    """Word the open question about an entry of class_limits that is no class of the sample's grade."""
    return (
        f'There is a limit on "{name}", which is no constituent and no class of this grade. Correct the '
        'name, add the class to the constituents, or add "(note)" to the heading of its column.'
    )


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
