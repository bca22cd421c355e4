"""The account of a sample sheet in words, for the command line and the dashboard."""

from collections.abc import Iterator

from phasewatch.constituents.names import FIGURES
from phasewatch.constituents.teaching.declared import parse_constituents
from phasewatch.sheet.account import ColumnAccount, Partners, RowAccount, SheetAccount
from phasewatch.sheet.cells import squeezed
from phasewatch.sheet.pairs import row_pairs
from phasewatch.text import printable


def sheet_lines(account: SheetAccount, partners: Partners | None = None) -> list[str]:
    """Say how each column and row was read. A line that needs the user's attention starts with "!"."""
    where = f', worksheet "{account.worksheet}"' if account.worksheet else ""
    lines = [f"{account.file}{where}: the headings are in row {account.header_row}."]
    lines += [f"! {problem}" for problem in account.problems]
    lines += ["", "Columns"]
    width = min(30, max((len(column.heading) for column in account.columns), default=0))
    for column in account.columns:
        lines.append(f"  {column.letters:<3}{' '.join(column.heading.split()):<{width}}  {_meaning(column)}")
        lines += [f"  ! {column.advice}"] if column.advice else []
    lines += ["", "Rows"]
    lists = {row.constituents for row in account.sample_rows if row.constituents}
    classes = [each for text in lists for each in parse_constituents(text).classes]
    names = {squeezed(each.name + end) for each in classes for end in ("", each.constituent.key)}
    lines += [line for row in account.rows for line in _row_lines(row, names)]
    if account.skipped_rows:
        lines.append(
            f"  Skipped as titles, totals or repeated headings: {', '.join(map(str, account.skipped_rows))}"
        )
    if partners:
        lines += ["", f"Rows that match no sample: {', '.join(partners.rows_without_sample) or 'none'}"]
        lines += [f"Samples that have no row: {', '.join(partners.samples_without_row) or 'none'}"]
        lines += [f"! {remark}" for remark in partners.remarks]
    return list(map(printable, lines))


def _meaning(column: ColumnAccount) -> str:
    if column.key is None:
        return "the sample's name" if column.kind == "name" else "a note"
    return f"{'limit ' * (column.kind == 'limit')}{column.key}{f', in {column.unit}' if column.unit else ''}"


def _row_lines(account: RowAccount, class_names: set[str]) -> Iterator[str]:
    row = account.row
    values = "not used" if row.specimen.fault else "  ".join(row_pairs(row)) or "no values"
    yield f"  {account.number:<3}{row.sample or '(no name)'}: {values}"
    if row.notes:
        yield "     Notes: " + "; ".join(f"{heading}: {cell}" for heading, cell in row.notes.items())
    for name in row.min_percent | row.max_percent:
        if name not in FIGURES and squeezed(name) not in class_names:
            yield f'     ! "{name}" must be a class of the grade. Otherwise the verdict is undecided.'
    yield from (f"     ! {text}" for text in (row.specimen.fault, *row.questions) if text)
