"""Making a SampleRow from the values of its columns, and taking it apart again."""

from typing import Any

from phasewatch.errors import Refusal
from phasewatch.ms_sigma.specimen import Specimen
from phasewatch.sheet.columns import COLUMNS, MEASURES, figure_column
from phasewatch.sheet.row import SampleRow
from phasewatch.sheet.values import Values

_FIGURE_FIELDS = [
    ("percent", "measured"),
    *((measure, role) for measure in MEASURES for role in ("min", "max")),
]


def build_row(values: Values, base: SampleRow) -> SampleRow:
    """Make a row of these values, with the name, notes, questions and advice of base."""
    of_specimen: dict[str, Any] = {"warnings": base.specimen.warnings}
    of_row: dict[str, Any] = {
        name: getattr(base, name) for name in ("sample", "notes", "questions", "advice")
    }
    for column, value in values.items():
        fields = of_row if column.field in SampleRow.__struct_fields__ else of_specimen
        if column.entry is None:
            fields[column.field] = value
            continue
        role, _, measure = column.field.partition("_")
        if role == "min" and value > values.get(
            highest := figure_column(column.entry, measure, "max"), value
        ):
            raise Refusal(f"{column.key} is above {highest.key}")
        fields.setdefault(column.field, {})[column.entry] = value
    return SampleRow(specimen=Specimen(**of_specimen), **of_row)


def column_values(row: SampleRow) -> Values:
    """Give the values from which build_row makes this row again."""
    values: Values = {}
    for column in COLUMNS:
        held = getattr(row if column.field in SampleRow.__struct_fields__ else row.specimen, column.field)
        values[column] = held if column.entry is None else held.get(column.entry)
    for measure, role in _FIGURE_FIELDS:
        for name, value in getattr(row, f"{role}_{measure}").items():
            values[figure_column(name, measure, role)] = value
    return {column: value for column, value in values.items() if value is not None}
