"""Writing tables as an Excel workbook, with numbers as numbers and users' text as text."""

import io
from collections.abc import Mapping
from pathlib import Path

import polars as pl
import xlsxwriter

from phasewatch.files import write_file
from phasewatch.reports.tables.columns import is_share

WIDEST_COLUMN = 60


def write_workbook(path: Path, tables: Mapping[str, pl.DataFrame]) -> None:
    """Write each table as a sheet of that name, with its header and first column held in view."""
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        heading_format = book.add_format({"bold": True, "bottom": 1, "bg_color": "#eef1f5"})
        percent_format = book.add_format({"num_format": "0.00"})
        for title, table in tables.items():
            sheet = book.add_worksheet(title)
            sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))  # never a formula
            for number, column in enumerate(table):
                longest = column.str.len_chars().max() if column.dtype == pl.String else 0
                width = min(WIDEST_COLUMN, max(len(column.name) + 4, int(longest or 0) + 2, 10))  # type: ignore[arg-type]
                sheet.set_column(number, number, width, percent_format if is_share(column) else None)
            sheet.write_row(0, 0, table.columns, heading_format)
            for number, row in enumerate(table.iter_rows(), 1):
                sheet.write_row(number, 0, row)
            sheet.freeze_panes(1, 1)
            sheet.autofilter(0, 0, table.height, table.width - 1)
    write_file(path, buffer.getvalue())
