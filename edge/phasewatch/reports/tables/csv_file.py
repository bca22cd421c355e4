"""Writing a table as CSV, with users' text left as text."""

import re
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from phasewatch.files import replacing

FORMULA = r"^(\s*[=+\-@])"


def write_csv(path: Path, parts: Iterable[pl.DataFrame]) -> None:
    """Write the parts of one table, as UTF-8 with the mark by which Excel recognises it.

    A leading apostrophe keeps a spreadsheet from running a text as a formula.
    """
    with replacing(path) as draft, draft.open("wb") as file:
        for number, part in enumerate(parts):
            safe = part.rename(lambda heading: re.sub(FORMULA, r"'\1", heading)).with_columns(
                pl.col(pl.String).str.replace(FORMULA, "'$1"),
                pl.col(pl.Boolean).cast(pl.String).str.to_titlecase(),
            )
            safe.write_csv(file, include_bom=not number, include_header=not number, line_terminator="\r\n")
