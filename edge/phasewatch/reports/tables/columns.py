"""A table's columns, each with its unit and meaning, so that the table and its key cannot disagree."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

import polars as pl

Row = TypeVar("Row")
_TYPES = {float: pl.Float64, int: pl.Int64, bool: pl.Boolean, str: pl.String}


@dataclass(frozen=True)
class ExportColumn(Generic[Row]):
    name: str
    unit: str
    meaning: str
    value: Callable[[Row], Any]
    """None leaves the cell empty."""
    kind: type = float


def with_unique_names(columns: Sequence[ExportColumn[Row]]) -> list[ExportColumn[Row]]:
    """Put sheet_ before a user's heading that an earlier column already has, in any letter case."""
    unique: dict[str, ExportColumn[Row]] = {}
    for column in columns:
        while column.name.casefold() in unique:
            column = replace(column, name=f"sheet_{column.name}")
        unique[column.name.casefold()] = column
    return list(unique.values())


def table_of(columns: Sequence[ExportColumn[Row]], rows: Sequence[Row]) -> pl.DataFrame:
    return pl.DataFrame(
        [pl.Series(each.name, [each.value(row) for row in rows], _TYPES[each.kind]) for each in columns]
    )


def rounded(table: pl.DataFrame) -> pl.DataFrame:
    """Round percentages to three decimals, and other numbers to seven significant digits."""
    numbers = table.select(pl.col(pl.Float64))
    return table.with_columns(each.round(3) if is_share(each) else each.round_sig_figs(7) for each in numbers)


def is_share(column: pl.Series) -> bool:
    return column.name.endswith(("_percent", "_ci95", "_low", "_high"))
