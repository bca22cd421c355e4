"""Reading the sample sheet as a lab would type it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice, zip_longest
from pathlib import Path

from edge.ms_sigma.specimen import Specimen
from edge.refusal import Refusal
from edge.samples.sheet_columns import COLUMNS, SAMPLE_HEADINGS, Column, Unit, find_column, near_miss, words
from edge.samples.sheet_row import SampleRow
from edge.samples.sheet_tables import WORKBOOK_SUFFIXES, tables
from edge.samples.sheet_values import Cell, Habits, build_row, is_share, read_value, value_of

SHEET_SUFFIXES = (".csv", ".tsv", *WORKBOOK_SUFFIXES)
MAX_ROWS = 100_000
MAX_COLUMNS = 1000
_TITLE_ROWS = 50
_PROVES_DECIMAL_MARK = re.compile(r"^[+-]?(?:0([.,])\d+|\d+([.,])(?:\d{1,2}|\d{4,}))$", re.MULTILINE)


@dataclass(frozen=True)
class _Header:
    headings: list[str]
    sample: int | None
    known: dict[int, tuple[Column, Unit]]
    notes: dict[int, str]
    warnings: tuple[str, ...]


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
        starts, key=lambda both: max(map(_likeness, both[0]), default=0), default=([], iter(()))
    )
    lines = [*start, *islice(rest, MAX_ROWS)]
    if len(lines) >= MAX_ROWS + _TITLE_ROWS:
        raise Refusal(f"it has more than the limit of {MAX_ROWS:,} rows")
    likeness = [_likeness(cells) for cells in start]
    if not any(likeness):
        raise Refusal("no row names a known column, such as sample, C, Mn or martensite_min")
    if _likeness(cells[0] for cells in start if cells) > max(2, *likeness) and max(likeness) == 1:
        raise Refusal("its headings run down the first column. Transpose it, to one sample a row")
    top = likeness.index(max(likeness))
    body = [(number, cells) for number, cells in enumerate(lines, 1) if number > top + 1 and _has_data(cells)]
    headings = [_text(cell) for cell in lines[top]]
    if body and (with_units := _with_units(headings, body[0][1])):
        headings, body = with_units, body[1:]
    header = _header(headings)
    habits = _habits(header, [cells for _, cells in body])
    return [_row(number, cells, header, habits) for number, cells in body if cells != lines[top]]


def _likeness(cells: Iterable[Cell]) -> int:
    """How many columns a row would name as the header."""
    named = set()
    for heading in islice((cell for cell in cells if isinstance(cell, str) and cell), MAX_COLUMNS):
        try:
            found = find_column(heading)
        except Refusal:  # raised again if this row is the header
            named.add(heading)
            continue
        if found or "".join(words(heading[:80])) in SAMPLE_HEADINGS:
            named.add(found[0].key if found else "sample")
    return len(named)


def _has_data(cells: list[Cell]) -> bool:
    filled = [cell for cell in cells if cell != ""]
    is_comment = len(filled) == 1 and str(filled[0]).startswith("# ")
    return bool(filled) and not is_comment and filled != ["\x1a"]


def _with_units(headings: list[str], cells: list[Cell]) -> list[str] | None:
    """The headings joined to the row below them, if that row holds their units."""
    units = [_text(cell).strip("()[]") for cell in cells]
    known = [
        (heading, unit)
        for heading, unit in zip(headings, units, strict=False)
        if unit and find_column(heading)
    ]
    spellings = {"atpct", *(unit for column in COLUMNS.values() for unit in column.units)}
    is_unit = ["".join(words(unit)) in spellings for _, unit in known]
    if not any(is_unit) or any(re.match(r"[<+-]?[\d.,]", unit) for _, unit in known):
        return None
    return [
        f"{heading} ({unit})" if unit and (heading, unit) in known else heading
        for heading, unit in zip_longest(headings, units[: len(headings)])
    ]


def _header(headings: list[str]) -> _Header:
    if any(headings[MAX_COLUMNS:]):
        raise Refusal(f"it has more than the limit of {MAX_COLUMNS} columns")
    headings = headings[:MAX_COLUMNS]
    names = ["".join(words(heading)) for heading in headings]
    sample = next((names.index(name) for name in SAMPLE_HEADINGS if name in names), None)
    known: dict[int, tuple[Column, Unit]] = {}
    places: dict[str, int] = {}
    for place, heading in enumerate(headings):
        if found := find_column(heading):
            known[place] = found
            if (first := places.setdefault(found[0].key, place)) != place:
                raise Refusal(f'"{headings[first]}" and "{heading}" both give {found[0].key}. Keep one')
    if sample is None and not headings[0]:  # a table's index column
        sample = 0
    notes = {place: text for place, text in enumerate(headings) if place != sample and place not in known}
    warnings = tuple(
        f'The column "{heading}" is kept as a note. If it means {key}, call it that.'
        for heading in notes.values()
        if heading and (key := near_miss(heading)) and key not in places
    )
    return _Header(headings, sample, known, notes, warnings)


def _habits(header: _Header, body: list[list[Cell]]) -> Habits:
    texts = {cells[place] for cells in body for place in header.known if place < len(cells)}
    proofs = _PROVES_DECIMAL_MARK.findall("\n".join(cell for cell in texts if isinstance(cell, str)))
    places = [place for place, (column, _) in header.known.items() if is_share(column)]
    shares = {_text(cells[place]) for cells in body for place in places if place < len(cells)}
    return Habits(
        frozenset(first or second for first, second in proofs),
        writes_percent=any(re.match(r"[2-9]|1\d|1[.,]0*[1-9]", share) for share in shares),
    )


def _row(number: int, cells: list[Cell], header: _Header, habits: Habits) -> SampleRow:
    width = len(header.headings)
    cells = cells + [""] * (width - len(cells))
    sample = "" if header.sample is None else _text(cells[header.sample])
    notes = {
        heading or f"column {place + 1}": _text(cells[place])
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
        fault = f"Row {number} of the sample sheet is not used: {refusal}."
        return SampleRow(sample=sample, specimen=Specimen(fault=fault), notes=notes)


def _text(cell: Cell) -> str:
    return cell if isinstance(cell, str) else f"{cell:.15g}"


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


def _values(row: SampleRow) -> dict[Column, float]:
    return {column: value for column in COLUMNS.values() if (value := value_of(row, column)) is not None}
