"""Reading a table of true percentages, by file or sample."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from phasewatch.constituents.names import CONSTITUENTS
from phasewatch.errors import Refusal
from phasewatch.sheet.columns import words
from phasewatch.sheet.read import MAX_ROWS, row_from_pairs
from phasewatch.sheet.row import SampleRow
from phasewatch.sheet.tables import tables
from phasewatch.sheet.values import cell_text

_NAME_HEADINGS = ("file", "sample")
_IDLE_WORDS = ("pct", "percent", "measured", "name")


def read_truth_table(path: Path) -> dict[str, dict[str, float]]:
    """Separators, encodings, workbooks and numbers are read as in the sample sheet."""
    try:
        for table in tables(path):
            rows = ([cell_text(cell) for cell in cells] for cells in islice(table, MAX_ROWS))
            for cells in rows:
                headings = [
                    "".join(word for word in words(cell) if word not in _IDLE_WORDS) for cell in cells
                ]
                name = next((name for name in _NAME_HEADINGS if name in headings), None)
                if name and set(headings) & set(CONSTITUENTS):
                    return _percents(headings, rows, name)
        raise Refusal("no row has the heading file or sample, and a constituent such as ferrite")
    except Refusal as refusal:
        raise Refusal(f"The truth in {path} cannot be used: {str(refusal).rstrip('.')}.") from refusal


def _percents(
    headings: list[str], rows: Iterable[list[str]], name_heading: str
) -> dict[str, dict[str, float]]:
    truth: dict[str, dict[str, float]] = {}
    for cells in rows:
        row = dict(zip(headings, cells, strict=False))
        name = row.get(name_heading, "")
        pairs = [f"{key}_measured={row[key].rstrip('% ')}%" for key in CONSTITUENTS if row.get(key)]
        if not (name and pairs) or name.lower() in ("total", "mean", "average", name_heading):
            continue
        if any(cells[len(headings) :]):  # as when commas mark both decimals and columns
            raise Refusal(f"the row of {name} has more cells than there are headings")
        try:
            percent = row_from_pairs(pairs, SampleRow()).measured_percent
        except Refusal as refusal:
            raise Refusal(f"in the row of {name}: {refusal}") from refusal
        if truth.setdefault(name, percent) != percent:
            raise Refusal(f"it has rows for {name} that differ")
    if truth and 0 < max(max(percent.values(), default=0) for percent in truth.values()) <= 1:
        raise Refusal("no value is above 1. Give percentages, not fractions of 1")
    return truth
