"""Turning cells into numbers, and numbers into a SampleRow."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Any

from phasewatch.errors import Refusal
from phasewatch.ms_sigma.specimen import Specimen
from phasewatch.sheet.columns import SAME, SheetColumn, Unit, words
from phasewatch.sheet.row import SampleRow

Cell = str | float

_BLANKS = {
    "",
    "-",
    "--",
    "–",
    "—",
    "?",
    "na",
    "n/a",
    "n.a.",
    "#n/a",
    "nan",
    "nd",
    "n.d.",
    "none",
    "null",
    "tbd",
}
_PLAIN = re.compile(r"-?(0\.\d+|\d+(\.(\d{1,2}|\d{4,}))?)", re.ASCII)
_NUMBER = re.compile(r"(<?) ?([+-]?[\d.,]*\d\.?(?:[eE][+-]?\d+)?) ?(\D*\d?)", re.ASCII)
_GROUP_GAP = re.compile(r"(?<=\d)[\s'’](?=\d{3}\b)")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?")
_TRACE_WT_PERCENT = 0.05


@dataclass(frozen=True)
class Habits:
    """What the rest of a sheet shows about its numbers."""

    decimal_marks: frozenset[str] = frozenset()
    writes_percent: bool = False
    """Some share of a constituent is above 1, so that 0.5 means 0.5 % and not a half."""


def read_value(cell: Cell, column: SheetColumn, unit: Unit, habits: Habits) -> float | None:
    """In the column's own unit; None for an empty cell."""
    suffix = ""
    if isinstance(cell, float) or _PLAIN.fullmatch(cell):
        readings = [float(cell)]
    elif cell.lower() in _BLANKS:
        return None
    else:
        found = _NUMBER.fullmatch(_GROUP_GAP.sub("", _plain_signs(cell[:60])))
        suffix = "".join(words(found[3])) if found else ""
        if not found or (found[3] and suffix not in column.units):
            raise Refusal(f'{column.key} is "{cell[:60]}", which is not a number in {column.unit_name}')
        unit = column.units.get(suffix, unit)
        readings = _readings(found[2])
        if found[1]:  # below the analyser's limit
            if column.field != "composition" or not readings or readings[0] * unit[0] > _TRACE_WT_PERCENT:
                raise Refusal(f'{column.key} is "{cell}", where one value is needed')
            readings = [readings[0] / 2]

    if unit != SAME:
        readings = [round(number * unit[0] + unit[1], 9) for number in readings]
    if column.key == "austenite_percent" and not suffix:  # its range starts at 1 %
        readings = [round(number * 100, 9) if number <= 1 else number for number in readings]
    possible = [number for number in readings if column.low <= number <= column.high]
    if not possible:
        raise Refusal(
            f'{column.key} is "{cell}", but must be from {column.low:g} to {column.high:g} {column.unit_name}'
        )
    value = possible[0] if len(possible) == 1 else _choose(str(cell), possible, column, habits)
    if is_share(column) and 0 < value < 1 and unit == SAME and not (suffix or habits.writes_percent):
        raise Refusal(f'{column.key} is "{cell}". Write {value * 100:g} or "{value:g} %", whichever is meant')
    return value


def _plain_signs(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("−", "-").lstrip("'")


def cell_text(cell: Cell) -> str:
    return cell if isinstance(cell, str) else f"{cell:.15g}"


def is_share(column: SheetColumn) -> bool:
    return column.entry is not None and column.field.endswith("_percent")


def _readings(text: str) -> list[float]:
    """Both, decimal first, where a mark could be the decimal or the thousands mark."""
    spellings = [text.replace(",", ".")]
    if grouped := _GROUPED.fullmatch(text):
        spellings.append(text.replace(grouped[1], "").replace(",", "."))
    return [float(spelling) for spelling in spellings if spelling.count(".") <= 1]


def _choose(cell: str, readings: list[float], column: SheetColumn, habits: Habits) -> float:
    mark = "," if "," in cell else "."
    if habits.decimal_marks == {mark} or (mark == "." and not habits.decimal_marks):
        return readings[0]
    if len(habits.decimal_marks) == 1:
        return readings[1]
    raise Refusal(f'{column.key} is "{cell}", which could mean {readings[0]:g} or {readings[1]:g}')


def build_row(
    sample: str, values: dict[SheetColumn, float], notes: dict[str, str], warnings: tuple[str, ...] = ()
) -> SampleRow:
    of_specimen: dict[str, Any] = {}
    of_row: dict[str, Any] = {}
    for column, value in values.items():
        fields = of_row if column.field in SampleRow.__struct_fields__ else of_specimen
        if column.entry is None:
            fields[column.field] = value
        else:
            fields.setdefault(column.field, {})[column.entry] = value
    row = SampleRow(sample=sample, specimen=Specimen(**of_specimen, warnings=warnings), notes=notes, **of_row)
    for name, least in row.min_percent.items():
        if least > row.max_percent.get(name, 100):
            raise Refusal(f"{name}_min is above {name}_max")
    return row


def value_of(row: SampleRow, column: SheetColumn) -> float | None:
    held = getattr(row if column.field in SampleRow.__struct_fields__ else row.specimen, column.field)
    return held if column.entry is None else held.get(column.entry)
