"""Reading samples' rows from a sheet as a lab would type it, and from typed KEY=VALUE pairs."""

import re
from collections.abc import Iterable
from pathlib import Path
from textwrap import shorten

from msgspec.structs import replace

from phasewatch.constituents.names import FIGURES
from phasewatch.errors import Refusal
from phasewatch.ms_sigma.specimen import Specimen
from phasewatch.sheet.account import ColumnAccount, RowAccount, SheetAccount
from phasewatch.sheet.building import build_row, row_values
from phasewatch.sheet.cells import Formatted, column_letters, why_broken
from phasewatch.sheet.columns import COLUMNS, TEXT, near_miss
from phasewatch.sheet.header import Heading, count_known, find_key, join_second_row, read_header
from phasewatch.sheet.limits import find_figure, may_be_limit
from phasewatch.sheet.row import SampleRow
from phasewatch.sheet.tables import MAX_ROWS as MAX_ROWS
from phasewatch.sheet.tables import TOO_MANY_CELLS, WORKBOOK_SUFFIXES, Table, find_table
from phasewatch.sheet.values import Habits, Unclear, Values, is_share, read_cell

SHEET_SUFFIXES = (".csv", ".tsv", *WORKBOOK_SUFFIXES)
_SUMMARY_ROWS = {"total", "totals", "sum", "mean", "average"}
_PROVES_DECIMAL_MARK = re.compile(r"^[+-]?(?:0([.,])\d+|\d+([.,])(?:\d{1,2}|\d{4,}))$", re.MULTILINE)
_ABOVE_ONE = re.compile(r"(?<![\d.,])(?:[2-9]|1\d|1[.,]0*[1-9])")
_ORDER = {column: place for place, column in enumerate(COLUMNS)}
_TO_SETTLE = 'If it is no limit, add "(note)" to the heading.'


def read_sheet(path: Path) -> list[SampleRow]:
    """Read a sheet's rows. One with an unreadable cell holds a fault in place of its values."""
    return read_account(path).sample_rows


def read_account(path: Path) -> SheetAccount:
    """Read a sheet, and record how each of its columns and rows was read."""
    try:
        if not (table := find_table(path, count_known)):
            raise Refusal("no row names a known column, such as sample, C, Mn or martensite_min")
        return _account(path.name, table)
    except Refusal as refusal:
        raise Refusal(
            f"The sample sheet {path.name} cannot be used: {str(refusal).rstrip('.')}."
        ) from refusal


def _account(file: str, table: Table) -> SheetAccount:
    header_row, texts = table.header[0], list(map(str, table.header[1]))
    body, repeated = table.body, [text.lower() for text in texts]
    if count_known(texts) == 1 and count_known(cells[0] for _, cells in [table.header, *body[:50]]) > 2:
        raise Refusal("its headings run down the first column. Transpose it, to one sample a row")
    if broken := next(filter(why_broken, texts), None):
        raise Refusal(f'the heading "{broken}" is {why_broken(broken)}')
    if body and (joined := join_second_row(texts, body[0][1])):
        texts, body = joined, body[1:]
    lines = {
        number: cells
        for number, cells in body
        if next(filter(None, cells)).lower().rstrip(":") not in _SUMMARY_ROWS
        and any(cell.lower() != text for cell, text in zip(cells, repeated, strict=False))
    }
    headings, name_place = read_header(texts, list(lines.values()))
    shared = SampleRow(
        questions=tuple(_questions_outside(table, headings)),
        advice=tuple(heading.advice for heading in headings if heading.advice),
    )
    habits = _habits(headings, list(lines.values()))
    rows = [RowAccount(n, _row(n, cells, headings, name_place, habits, shared)) for n, cells in lines.items()]

    problems = [
        f'The worksheet "{name}" is not read. Keep all samples in one worksheet.'
        for name in table.other_headers
    ]
    unnamed = [str(each.number) for each in rows if not each.row.sample]
    if name_place is None and (unnamed or not all(heading.column for heading in headings if heading.text)):
        problems.append('No column gives the samples\' names. Change the heading of that column to "sample".')
    elif unnamed:
        problems.append(f"No sample uses the rows without a name: {shorten(', '.join(unnamed), 60)}.")
    columns = [
        _column_account(place, heading, place == name_place)
        for place, heading in enumerate(headings)
        if heading.text or any(cells[place] for cells in lines.values())
    ]
    skipped = [number for number, _ in [*table.titles, *body] if number not in lines]
    return SheetAccount(file, table.worksheet, header_row, columns, rows, skipped, tuple(problems))


def _column_account(place: int, heading: Heading, is_name: bool) -> ColumnAccount:
    letters, column = column_letters(place), heading.column
    if column is None:
        return ColumnAccount(letters, heading.text, "name" if is_name else "note", advice=heading.advice)
    unit = column.quantity.unit_name or None
    return ColumnAccount(letters, heading.text, "limit" if column.is_limit else "value", column.key, unit)


def _questions_outside(table: Table, headings: list[Heading]) -> Iterable[str]:
    """Ask about what may be a limit in a title, or in a worksheet that is not read."""
    for text in (" ".join(filter(None, cells)) for _, cells in table.titles):
        if may_be_limit("", text) and not Heading(text).is_marked_as_note:
            yield f'The title "{text[:60]}" may give a limit. Move it to a column, or add "(note)".'
    read = {heading.column for heading in headings}
    for name, texts in table.other_headers.items():
        for text in texts:
            if (
                (found := find_figure(text))
                and found[0].is_limit
                and found[0].entry in FIGURES
                and found[0] not in read
            ):
                yield f'The worksheet "{name}" is not read. Move its column "{text}", or hide the worksheet.'


def _habits(headings: list[Heading], body: list[list[str]]) -> Habits:
    columns = {place: heading.column for place, heading in enumerate(headings) if heading.column}
    typed, shares = set(), set()
    for place, column in columns.items():
        cells = [cells[place] for cells in body] if column.quantity is not TEXT else []
        typed |= {cell for cell in cells if not isinstance(cell, Formatted)}
        if (
            is_share(column) and column.entry in FIGURES
        ):  # beside a formatted 60 %, a plain 0.6 stays in doubt
            shares |= {cell for cell in cells if not (isinstance(cell, Formatted) and "%" in cell)}
    marks = frozenset(first or second for first, second in _PROVES_DECIMAL_MARK.findall("\n".join(typed)))
    return Habits(marks, writes_percent=any(map(_ABOVE_ONE.search, shares)))


def _row(
    number: int,
    cells: list[str],
    headings: list[Heading],
    name_place: int | None,
    habits: Habits,
    shared: SampleRow,
) -> SampleRow:
    values: Values = {}
    notes, questions = {}, list(shared.questions)
    faults = [TOO_MANY_CELLS] if any(cells[len(headings) :]) else []
    name = ""
    for place, (heading, cell) in enumerate(zip(headings, cells, strict=False)):
        if not cell:
            continue
        column, title = heading.column, heading.text or f"column {place + 1}"
        try:
            if place == name_place:
                if why := why_broken(cell):
                    raise Refusal(f"which is {why}")
                name = str(cell)
            elif column:
                for key, value in read_cell(cell, column, heading.unit, habits).items():
                    if values.setdefault(key, value) != value:
                        raise Refusal(f"but another cell gives {key.key} as {values[key]:g}")
            else:
                notes[title if title not in notes else f"{title} ({place + 1})"] = str(cell)
                if not heading.is_marked_as_note and may_be_limit(heading.text, cell):
                    raise Unclear("which may be a limit. Give each limit a column such as martensite_max")
        except Refusal as refusal:
            of_unknown_name = column and column.is_limit and column.entry not in FIGURES
            if why := why_broken(cell):
                faults.append(
                    f'{title} is "{cell[:60]}" in cell {column_letters(place)}{number}, which is {why}'
                )
            elif isinstance(refusal, Unclear) or of_unknown_name:
                notes[title] = str(cell)
                if not (of_unknown_name and re.fullmatch(r"\d{3,}", cell)):  # too large for a class
                    questions.append(f'The sheet\'s "{title}" is "{cell[:60]}", {refusal}. {_TO_SETTLE}')
            else:
                faults.append(f'{title} is "{cell[:60]}" in cell {column_letters(place)}{number}, {refusal}')
    is_text = (faults or questions) and not any(cell[:1].isdigit() for cell in cells)
    if is_text and count_known(cells) > 1 + (name_place is not None):
        raise Refusal(f"row {number} starts a second table with other headings. Keep one table")

    grade = {column.key: value for column, value in values.items() if column.key in ("grade", "constituents")}
    base = replace(shared, sample=name or grade.get("grade", ""), notes=notes, questions=tuple(questions))
    try:
        if not faults:
            # In a fixed order, since a stored reading of the CNN is found by the digest of its Specimen.
            return build_row(dict(sorted(values.items(), key=lambda item: _ORDER.get(item[0], 0))), base)
    except Refusal as refusal:
        faults.append(str(refusal))
    fault = f"Row {number} of the sample sheet is not used: {faults[0]}."
    return SampleRow(sample=base.sample, specimen=Specimen(fault=fault), notes=notes, **grade)


def split_pairs(text: str) -> list[str]:
    """Split "C=0,2, Mn = 5; anneal_min=2 h" before each key."""
    return [pair for pair in re.split(r"(?<![\s,;])[\s,;]+(?=[^\W\d][\w+-]*\s*=)", text.strip(" ,;")) if pair]


def row_from_pairs(pairs: Iterable[str], base: SampleRow) -> SampleRow:
    """Change a row by typed KEY=VALUE pairs. An empty value clears its key."""
    values = row_values(base)
    for pair in pairs:
        key, equals, text = (part.strip() for part in pair.partition("="))
        if not (found := find_key(key) if equals else None):
            hint = near_miss(key) if equals else None
            advice = f"Did you mean {hint}?" if hint else "Write it like C=0.2 or anneal_c=700."
            raise Refusal(f'"{pair}" sets no known column. {advice}')
        column, unit = found
        for replaced in column.sides:
            values.pop(replaced, None)
        try:
            values |= read_cell(text, column, unit, Habits())
        except Refusal as refusal:
            raise Refusal(f'{column.key} is "{text[:60]}", {refusal}.') from refusal
    row = build_row(values, base)
    return base if base.specimen.fault else row  # the typed values alone would pass for the whole row


def row_pairs(row: SampleRow) -> list[str]:
    """Give the pairs from which row_from_pairs makes this row again."""
    return [
        f"{column.key}={value}"
        if column.quantity is TEXT
        else f"{column.key}={value:.10g}" + ("%" if is_share(column) and 0 < value < 1 else "")
        for column, value in row_values(row).items()
    ]
