"""The sample sheet's own columns, as columns of our tables and axes of our plots."""

import re
from collections.abc import Sequence

from phasewatch.reports.tables.columns import ExportColumn
from phasewatch.samples.sample import Sample
from phasewatch.sheet.by_key import column_unit, plain_number, row_values

_IDENTIFIER = re.compile(r"0\d.*|\d{8,}")
"""Such as a lot 007, which would change if it were stored as a number."""
NOTE_MEANING = "A note in the sample sheet"


def sheet_columns(samples: Sequence[Sample]) -> list[ExportColumn[Sample]]:
    """List the columns that any of these samples fills. Notes come last, as numbers if all of them are."""
    rows = {sample.name: sample.row for sample in samples if sample.row}
    known = _by_column({name: row_values(row) for name, row in rows.items()})
    columns = [_column(key, column_unit(key), "From the sample sheet", cells) for key, cells in known.items()]
    for heading, cells in _by_column({name: dict(row.notes) for name, row in rows.items()}).items():
        numbers = {name: _number(str(cell)) for name, cell in cells.items()}
        columns.append(_column(heading, "", NOTE_MEANING, cells if None in numbers.values() else numbers))
    return columns


def _by_column(rows: dict[str, dict[str, float | str]]) -> dict[str, dict[str, float | str | None]]:
    columns: dict[str, dict[str, float | str | None]] = {}
    for name, row in rows.items():
        for key, cell in row.items():
            columns.setdefault(key, {})[name] = cell
    return columns


def _number(note: str) -> float | str | None:
    return None if _IDENTIFIER.fullmatch(note) else plain_number(note)


def _column(name: str, unit: str, meaning: str, cells: dict[str, float | str | None]) -> ExportColumn[Sample]:
    kind = str if any(isinstance(cell, str) for cell in cells.values()) else float
    return ExportColumn(name, unit, meaning, lambda sample: cells.get(sample.name), kind)
