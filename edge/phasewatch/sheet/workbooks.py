"""Reading the visible worksheets of xlsx, xls and ods files, with the format of each cell."""

import io
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from xml.etree import ElementTree

from phasewatch.errors import Refusal
from phasewatch.sheet.cell_formats import shown_cell
from phasewatch.sheet.cells import Formatted, column_letters

MAX_CELLS = 10_000_000
_MAX_UNPACKED_BYTES = 200_000_000
_ODF = "{urn:oasis:names:tc:opendocument:xmlns:%s:1.0}"
_TABLE, _OFFICE, _STYLE, _TEXT = (_ODF % part for part in ("table", "office", "style", "text"))


class Worksheet:
    """The filled cells of a worksheet. Rows and columns count from 0."""

    def __init__(self) -> None:
        self.rows: dict[int, list[str]] = defaultdict(list)
        self._height = self._width = 0

    def put(self, row: int, column: int, cell: str) -> None:
        if not cell:
            return
        self._height, self._width = max(self._height, row + 1), max(self._width, column + 1)
        if self._height * self._width > MAX_CELLS:
            raise Refusal(
                f"its cells reach to column {column_letters(self._width - 1)} and row {self._height}, and "
                f"the limit is {MAX_CELLS // 10**6} million cells. Delete stray cells"
            )
        cells = self.rows[row]
        cells.extend([""] * (column + 1 - len(cells)))
        cells[column] = cell

    def merge(self, top: int, bottom: int, column: int) -> None:
        """Give a merged cell to each of its rows, as with the composition of one heat."""
        if column < len(self.rows.get(top, ())):
            for row in range(top + 1, min(bottom + 1, self._height)):
                self.put(row, column, self.rows[top][column])


def read_workbook(content: bytes) -> dict[str, Worksheet]:
    """Read the visible worksheets, by name."""
    try:
        if not content.startswith(b"PK"):
            return dict(_xls(content))
        with zipfile.ZipFile(io.BytesIO(content)) as archive, warnings.catch_warnings(action="ignore"):
            if sum(member.file_size for member in archive.infolist()) > _MAX_UNPACKED_BYTES:
                raise Refusal(f"it unpacks to more than the limit of {_MAX_UNPACKED_BYTES // 10**6} MB")
            return dict(_ods(archive) if "content.xml" in archive.namelist() else _xlsx(content, archive))
    except (Refusal, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in the Rust reader is no Exception
        raise Refusal(f"it is damaged, has a password, or is still being saved ({error})") from error


def _xlsx(content: bytes, archive: zipfile.ZipFile) -> Iterator[tuple[str, Worksheet]]:
    """openpyxl gives formats and formulas. calamine gives the formulas' values and the merged cells."""
    from openpyxl import load_workbook
    from python_calamine import CalamineWorkbook

    # A program that writes formulas without calculating them stores 0 and sets this flag.
    uncalculated = b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    for source in load_workbook(io.BytesIO(content), read_only=True, keep_links=False).worksheets:
        if source.sheet_state != "visible":
            continue
        source.reset_dimensions()
        sheet, formulas = Worksheet(), []
        for cell in (cell for cells in source.iter_rows() for cell in cells if cell.value is not None):
            place = cell.row - 1, cell.column - 1
            if cell.data_type == "f":
                formulas.append((place, cell.number_format))
                sheet.put(*place, getattr(cell.value, "text", str(cell.value)) or "=")
            else:
                sheet.put(*place, shown_cell(cell.value, cell.number_format))
        # Only now is the extent known to be safe: calamine allocates every cell up to the farthest one.
        saved = book.get_sheet_by_name(source.title, load_merged_cells=True)
        grid = saved.to_python(False, preserve_errors=True, empty_as_none=True) if formulas else []
        for (row, column), number_format in formulas:
            value = grid[row][column] if row < len(grid) and column < len(grid[row]) else None
            if value is not None and not (uncalculated and value == 0):
                sheet.rows[row][column] = shown_cell(getattr(value, "value", value), number_format)
        for (top, left), (bottom, _) in saved.merged_cell_ranges:
            sheet.merge(top, bottom, left)
        yield source.title, sheet


def _xls(content: bytes) -> Iterator[tuple[str, Worksheet]]:
    import xlrd

    book = xlrd.open_workbook(
        file_contents=content, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
    )
    convert = {
        xlrd.XL_CELL_DATE: lambda value: xlrd.xldate_as_datetime(value, book.datemode),
        xlrd.XL_CELL_BOOLEAN: bool,
        xlrd.XL_CELL_ERROR: xlrd.error_text_from_code.get,
    }
    for source in (source for source in book.sheets() if not source.visibility):
        sheet = Worksheet()
        for row, cells in enumerate(source.get_rows()):
            for column, cell in enumerate(cells):
                value = convert[cell.ctype](cell.value) if cell.ctype in convert else cell.value
                number_format = book.format_map.get(book.xf_list[cell.xf_index].format_key)
                sheet.put(
                    row, column, shown_cell(value, getattr(number_format, "format_str", "") or "General")
                )
        for top, end, left, _ in source.merged_cells:
            sheet.merge(top, end - 1, left)
        yield source.name, sheet


def _ods(archive: zipfile.ZipFile) -> Iterator[tuple[str, Worksheet]]:
    """An ods cell holds the text that it shows beside its value, so no format has to be applied."""
    root = ElementTree.fromstring(archive.read("content.xml"))
    hidden = {style.get(f"{_STYLE}name") for style in root.iterfind(f".//*[@{_TABLE}display='false']/..")}
    for table in root.iter(f"{_TABLE}table"):
        if table.get(f"{_TABLE}style-name", "") in hidden:
            continue
        sheet, top = Worksheet(), 0
        for line in table.iter(f"{_TABLE}table-row"):
            left, height = 0, int(line.get(f"{_TABLE}number-rows-repeated", 1))
            for element in line:
                width = int(element.get(f"{_TABLE}number-columns-repeated", 1))
                if element.tag == f"{_TABLE}table-cell" and (cell := _ods_cell(element)):
                    bottom = top + height - 1 + int(element.get(f"{_TABLE}number-rows-spanned", 1))
                    sheet.put(bottom - 1, left + width - 1, cell)  # refuses a huge block before it is built
                    for row, column in product(range(top, bottom), range(left, left + width)):
                        sheet.put(row, column, cell)
                left += width
            top += height
        yield table.get(f"{_TABLE}name", ""), sheet


def _ods_cell(element: ElementTree.Element) -> str:
    for space in element.iter(f"{_TEXT}s"):
        space.text = " "
    shown = " ".join("".join(part.itertext()) for part in element.findall(f"{_TEXT}p")).strip()
    kind = element.get(f"{_OFFICE}value-type")
    if kind in ("float", "percentage", "currency"):
        value = float(element.attrib[f"{_OFFICE}value"])
        if kind == "percentage":
            return Formatted(shown or f"{value * 100:.15g}%", value * 100)
        return Formatted(shown or f"{value:.15g}", value)
    if kind == "date":
        return Formatted(shown, element.attrib[f"{_OFFICE}date-value"])
    formula = element.get(f"{_TABLE}formula")
    return "=" + formula.partition("=")[2] if formula and not (shown or len(element)) else shown
