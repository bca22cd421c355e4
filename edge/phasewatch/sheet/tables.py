"""The tables that a sheet file may hold: one per worksheet, or one per separator."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from phasewatch.errors import Refusal
from phasewatch.sheet.values import Cell

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
MAX_FILE_BYTES = 20_000_000
MAX_CELLS = 10_000_000
_MAX_UNPACKED_BYTES = 200_000_000

Table = Iterator[list[Cell]]


def tables(path: Path) -> list[Table]:
    """Each is read only as far as it is iterated."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise Refusal(f"it is larger than the limit of {MAX_FILE_BYTES // 10**6} MB")
        content = path.read_bytes()
    except OSError as error:
        raise Refusal(f"it cannot be opened ({error.strerror})") from error
    if path.suffix.lower() in WORKBOOK_SUFFIXES or content.startswith(b"PK\3\4"):
        return _worksheets(content)

    from charset_normalizer import from_bytes

    text = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    if text is None:
        raise Refusal("it is not text. Save it as CSV UTF-8 or as xlsx")
    return [_separated(str(text), separator) for separator in ",;\t|"]


def _separated(text: str, separator: str) -> Table:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            if cells and cells[-1].count("\n") > 1 and cells[-1].endswith("\n") and text.count('"') % 2:
                raise csv.Error("a quotation mark is never closed")
            yield [cell.strip() for cell in cells]
    except csv.Error as error:
        raise Refusal(f"line {reader.line_num} is not CSV: {error}") from error


def _worksheets(content: bytes) -> list[Table]:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    try:
        _check_extent(content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        merges = b"opendocument" not in content[:100]  # the reader does not know those of .ods
        grids = [_grid(book.get_sheet_by_name(name, load_merged_cells=merges), merges) for name in names]
    except (Refusal, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in the Rust reader is no Exception
        raise Refusal(f"it is damaged, or still being saved ({error})") from error
    return [([_cell(value) for value in values] for values in grid) for grid in grids]


def _grid(sheet: Any, merges: bool) -> list[list[Any]]:
    """A number merged over several rows, as a heat's composition often is, belongs to each."""
    grid = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if merges else ():
        for cells in grid[top + 1 : bottom + 1]:
            if left < len(cells) and re.match(r"-?\d", str(grid[top][left])):
                cells[left] = grid[top][left]
    return grid


def _check_extent(content: bytes) -> None:
    """The reader allocates every cell up to the farthest one, and one stray cell can make that billions."""
    if not content.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > _MAX_UNPACKED_BYTES:
            raise Refusal(f"it unpacks to more than the limit of {_MAX_UNPACKED_BYTES // 10**6} MB")
        for name in archive.namelist():
            if name.startswith("xl/worksheets/"):
                filled = re.findall(rb'c r="([A-Z]+)(\d+)"[^>/]*>', archive.read(name))
                letters = max(
                    {letters for letters, _ in filled}, key=lambda text: (len(text), text), default=b""
                )
                columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
                rows = max((int(row) for _, row in filled), default=0)
                if rows * columns > MAX_CELLS:
                    raise Refusal(
                        f"its cells reach to column {letters.decode()} and row {rows}, and the limit is "
                        f"{MAX_CELLS // 10**6} million cells. Delete stray cells"
                    )


def _cell(value: Any) -> Cell:
    return float(value) if type(value) in (int, float) else str(value).strip()
