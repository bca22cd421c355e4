"""Writing a table as CSV, with users' text left as text."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, repeat
from pathlib import Path
from types import SimpleNamespace

import msgspec
import numpy as np
import pandas as pd

from phasewatch.files import replacing
from phasewatch.reports.tables.columns import rounded

_FORMULA = re.compile(r"\s*[=+\-@]")
_ROWS_AT_ONCE = 5000


def write_csv(path: Path, parts: Iterable[pd.DataFrame]) -> None:
    """Write the parts of one table, as UTF-8 with the mark by which Excel recognises it."""
    with replacing(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        for number, part in enumerate(parts):
            if not number:
                csv.writer(file).writerow(map(_as_text, part.columns))
            for start in range(0, len(part), _ROWS_AT_ONCE):
                file.writelines(_lines(part.iloc[start : start + _ROWS_AT_ONCE]))


def _lines(table: pd.DataFrame) -> Iterator[str]:
    """Spell each run of columns with floats as one piece. They are most of a large table."""
    runs = groupby((column for _, column in table.items()), pd.api.types.is_float_dtype)
    pieces = [(_float_pieces if are_floats else _other_pieces)(columns) for are_floats, columns in runs]
    return (",".join(row) + csv.excel.lineterminator for row in zip(*pieces, strict=True))


def _float_pieces(columns: Iterable[pd.Series]) -> list[str]:
    """msgspec spells numbers five times as fast as pandas."""
    rows = np.column_stack([rounded(column) for column in columns]).tolist()
    return msgspec.json.encode(rows).decode().replace("null", "")[2:-2].split("],[")


def _other_pieces(columns: Iterable[pd.Series]) -> list[str]:
    """An empty cell is added and cut off again, since csv quotes an empty cell that stands alone."""
    lines: list[str] = []
    csv.writer(SimpleNamespace(write=lines.append)).writerows(zip(*map(_cells, columns), repeat(None)))
    return [line.removesuffix("," + csv.excel.lineterminator) for line in lines]


def _cells(column: pd.Series) -> Sequence[object]:
    cells = column.to_numpy(object, na_value=None).tolist()
    return [cell and _as_text(cell) for cell in cells] if column.dtype == "string" else cells


def _as_text(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running a text as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text
