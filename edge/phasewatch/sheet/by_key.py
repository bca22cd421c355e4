"""The sheet's columns by their keys, for tables and plots of many samples."""

import re

from phasewatch.sheet import building
from phasewatch.sheet.cells import plain_signs
from phasewatch.sheet.columns import TEXT
from phasewatch.sheet.header import find_heading, find_key
from phasewatch.sheet.row import SampleRow


def row_values(row: SampleRow) -> dict[str, float | str]:
    """Give what a row holds besides its notes. Numbers are in the unit of column_unit."""
    values = building.column_values(row).items()
    return {column.key: str(value) if column.quantity is TEXT else value for column, value in values}


def column_key(heading: str) -> str | None:
    """Give the key of the column that a heading names, such as anneal_c for "Anneal (°C)"."""
    found = find_heading(heading)
    return found[0].key if found else None


def column_unit(key: str) -> str:
    """Give the unit of a column's numbers, or "" if it has none."""
    found = find_key(key)
    return found[0].quantity.unit_name if found else ""


def plain_number(note: str) -> float | None:
    """Read a note as a number, unless it is none or is ambiguous, as 1,200 is."""
    text = plain_signs(note)
    is_number = re.fullmatch(r"(?![+-]?[1-9]\d{0,2},\d{3}$)[+-]?\d+([.,]\d+)?([eE][+-]?\d\d?)?", text)
    return float(text.replace(",", ".")) if is_number else None
