"""Writing a table as CSV, with users' text left as text."""

import csv
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from phasewatch.files import replacing

FORMULA_STARTS = ("=", "+", "-", "@")


def write_csv(path: Path, rows: Iterable[Iterable[Any]]) -> None:
    """UTF-8 with the mark by which Excel recognises it."""
    with (
        replacing(path) as draft,
        draft.open("w", newline="", encoding="utf-8-sig", errors="replace") as file,
    ):
        csv.writer(file).writerows(
            [_as_text(cell) if type(cell) is str else cell for cell in row] for row in rows
        )


def _as_text(cell: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(FORMULA_STARTS) else cell
