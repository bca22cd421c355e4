"""Reading a table of true percentages, by file or sample."""

from pathlib import Path

from phasewatch.constituents.names import CONSTITUENTS
from phasewatch.errors import Refusal
from phasewatch.sheet.pairs import row_from_pairs
from phasewatch.sheet.row import SampleRow
from phasewatch.sheet.tables import TableRow, read_table


def read_truth_table(path: Path) -> dict[str, dict[str, float]]:
    """Read each name's percentages. Separators, encodings and numbers are read as in the sample sheet."""
    rows = read_table(path, (), ("file", "sample", *CONSTITUENTS), ("pct", "percent", "measured", "name"))
    try:
        return _percents(rows)
    except Refusal as refusal:
        raise Refusal(f"The truth in {path} cannot be used: {str(refusal).rstrip('.')}.") from refusal


def _percents(rows: list[TableRow]) -> dict[str, dict[str, float]]:
    truth: dict[str, dict[str, float]] = {}
    for _, cells in rows:
        name = cells["file"] or cells["sample"]
        pairs = [f"{key}_measured={cells[key].rstrip('% ')}%" for key in CONSTITUENTS if cells[key]]
        if not (name and pairs) or name.lower() in ("total", "mean", "average"):
            continue
        try:
            percent = row_from_pairs(pairs, SampleRow()).measured_percent
        except Refusal as refusal:
            raise Refusal(f"in the row of {name}: {refusal}") from refusal
        if truth.setdefault(name, percent) != percent:
            raise Refusal(f"it has rows for {name} that differ")
    if not truth:
        raise Refusal("no row has a file or sample, and the share of a constituent such as ferrite")
    if 0 < max(max(percent.values(), default=0) for percent in truth.values()) <= 1:
        raise Refusal("no value is above 1. Give percentages, not fractions of 1")
    return truth
