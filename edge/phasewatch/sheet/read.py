"""Reading the sample sheet as a lab would type it."""

import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from phasewatch.errors import Refusal
from phasewatch.ms_sigma.specimen import Specimen
from phasewatch.sheet.columns import COLUMNS, SheetColumn, find_column, near_miss
from phasewatch.sheet.header import Header, header_likeness, read_header, with_units
from phasewatch.sheet.row import SampleRow
from phasewatch.sheet.tables import WORKBOOK_SUFFIXES, tables
from phasewatch.sheet.values import Cell, Habits, build_row, cell_text, is_share, read_value, value_of

SHEET_SUFFIXES = (".csv", ".tsv", *WORKBOOK_SUFFIXES)
MAX_ROWS = 100_000
_TITLE_ROWS = 50
_SUMMARY_ROWS = {"total", "totals", "sum", "mean", "average"}
_PROVES_DECIMAL_MARK = re.compile(r"^[+-]?(?:0([.,])\d+|\d+([.,])(?:\d{1,2}|\d{4,}))$", re.MULTILINE)


def read_sheet(path: Path) -> list[SampleRow]:
    """A row with an unreadable cell keeps only its name and the fault, so that the other rows still count."""
    try:
        return _read(path)
    except Refusal as refusal:
        raise Refusal(
            f"The sample sheet {path.name} cannot be used: {str(refusal).rstrip('.')}."
        ) from refusal


def _read(path: Path) -> list[SampleRow]:
    starts = [(list(islice(table, _TITLE_ROWS)), table) for table in tables(path)]
    start, rest = max(
        starts, key=lambda both: max(map(header_likeness, both[0]), default=0), default=([], iter(()))
    )
    lines = [*start, *islice(rest, MAX_ROWS)]
    if len(lines) >= MAX_ROWS + _TITLE_ROWS:
        raise Refusal(f"it has more than the limit of {MAX_ROWS:,} rows")
    likeness = [header_likeness(cells) for cells in start]
    if not any(likeness):
        raise Refusal("no row names a known column, such as sample, C, Mn or martensite_min")
    if header_likeness(cells[0] for cells in start if cells) > max(2, *likeness) and max(likeness) == 1:
        raise Refusal("its headings run down the first column. Transpose it, to one sample a row")
    top = likeness.index(max(likeness))
    body = [(number, cells) for number, cells in enumerate(lines, 1) if number > top + 1 and _has_data(cells)]
    headings = [cell_text(cell) for cell in lines[top]]
    if body and (joined := with_units(headings, body[0][1])):
        headings, body = joined, body[1:]
    header = read_header(headings)
    habits = _habits(header, [cells for _, cells in body])
    return [_row(number, cells, header, habits) for number, cells in body if cells != lines[top]]


def _has_data(cells: list[Cell]) -> bool:
    filled = [cell for cell in cells if cell != ""]
    if len(filled) == 1 and re.match(r"# |```|\W*$", str(filled[0])):
        return False
    return bool(filled) and str(filled[0]).lower().rstrip(":") not in _SUMMARY_ROWS


def _habits(header: Header, body: list[list[Cell]]) -> Habits:
    texts = {cells[place] for cells in body for place in header.known if place < len(cells)}
    proofs = _PROVES_DECIMAL_MARK.findall("\n".join(cell for cell in texts if isinstance(cell, str)))
    places = [place for place, (column, _) in header.known.items() if is_share(column)]
    shares = {cell_text(cells[place]) for cells in body for place in places if place < len(cells)}
    return Habits(
        frozenset(first or second for first, second in proofs),
        writes_percent=any(re.match(r"[2-9]|1\d|1[.,]0*[1-9]", share) for share in shares),
    )


def _row(number: int, cells: list[Cell], header: Header, habits: Habits) -> SampleRow:
    width = len(header.headings)
    cells = cells + [""] * (width - len(cells))
    sample = "" if header.sample is None else cell_text(cells[header.sample])
    notes = {
        heading or f"column {place + 1}": cell_text(cells[place])
        for place, heading in header.notes.items()
        if cells[place] != ""
    }
    try:
        if any(cell != "" for cell in cells[width:]):
            raise Refusal("it has more cells than the header. Decimal commas need quotes or semicolons")
        values = {
            column: value
            for place, (column, unit) in header.known.items()
            if (value := read_value(cells[place], column, unit, habits)) is not None
        }
        return build_row(sample, values, notes, header.warnings)
    except Refusal as refusal:
        if header_likeness(cells) > 1 + (header.sample is not None):  # the rows below would be misread
            raise Refusal(f"row {number} starts a second table with other headings. Keep one table") from None
        fault = f"Row {number} of the sample sheet is not used: {refusal}."
        return SampleRow(sample=sample, specimen=Specimen(fault=fault), notes=notes)


def split_pairs(text: str) -> list[str]:
    """Split "C=0,2, Mn = 5; anneal_min=2 h" before each key."""
    return [pair for pair in re.split(r"(?<![\s,;])[\s,;]+(?=[^\W\d][\w+]*\s*=)", text.strip(" ,;")) if pair]


def row_from_pairs(pairs: Iterable[str], base: SampleRow) -> SampleRow:
    """base, changed by typed key=value pairs. An empty value clears its key."""
    values = _values(base)
    for pair in pairs:
        key, equals, text = pair.partition("=")
        found = find_column(key.strip()) if equals else None
        if found is None:
            hint = near_miss(key) if equals else None
            advice = f"Did you mean {hint}?" if hint else "Write it like C=0.2 or anneal_c=700."
            raise Refusal(f'"{pair}" sets no known column. {advice}')
        values.pop(found[0], None)
        if (value := read_value(text.strip(), *found, Habits())) is not None:
            values[found[0]] = value
    row = build_row(base.sample, values, base.notes, base.specimen.warnings)
    if base.specimen.fault:  # the typed values alone would pass for the whole row
        return SampleRow(sample=base.sample, specimen=base.specimen, notes=base.notes)
    return row


def row_pairs(row: SampleRow) -> list[str]:
    """The pairs from which row_from_pairs makes this row again."""
    return [
        f"{column.key}={value:.10g}" + ("%" if is_share(column) and 0 < value < 1 else "")
        for column, value in _values(row).items()
    ]


def _values(row: SampleRow) -> dict[SheetColumn, float]:
    return {column: value for column in COLUMNS.values() if (value := value_of(row, column)) is not None}
