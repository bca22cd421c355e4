"""Recognising a sheet's header, and what each of its columns holds."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from phasewatch.constituents.names import FIGURES
from phasewatch.errors import Refusal
from phasewatch.sheet.cells import squeezed
from phasewatch.sheet.columns import COLUMNS, SAME, SheetColumn, Unit, find_column, near_miss
from phasewatch.sheet.limits import ROLE_OF, find_figure
from phasewatch.sheet.values import EMPTY

_NAME_HEADINGS = [
    first + second
    for first in ("sample", "specimen", "probe", "name", "id", "coil", "steel", "alloy")
    for second in ("", "name", "id", "no", "nr", "number", "s")
]
"""The first that a sheet has names its samples."""
_MARKED_AS_NOTE = re.compile(r"[(\[]note[)\]]", re.IGNORECASE)
_NOT_AN_ELEMENT = re.compile(r"\W*(?:CE|SN|AS|TA|CA|[^\W\d][./ ]+[^\W\d]|[°º]C|N[°º])\W*(?:wt\W*)?")
"""On a certificate CE is the carbon equivalent, and SN or S/N the serial number."""
_UNSURE = re.compile(r"hold(ing)?time.*|.*grainsize(astm|g|no).*")
_GRAIN_SIZE = re.compile(r"(astm)?(austenite)?grain(size)?(astm|g|no|number)*")


class Heading(NamedTuple):
    text: str
    column: SheetColumn | None = None
    """None for a note."""
    unit: Unit = SAME
    advice: str | None = None

    @property
    def is_marked_as_note(self) -> bool:
        return bool(_MARKED_AS_NOTE.search(self.text))


def find_heading(text: str) -> tuple[SheetColumn, Unit] | None:
    """Give the column and unit that a sheet's heading names. Unlike a typed key, it must leave no doubt."""
    if _MARKED_AS_NOTE.search(text) or _NOT_AN_ELEMENT.fullmatch(text) or _UNSURE.fullmatch(squeezed(text)):
        return None
    return find_key(text)


def find_key(text: str) -> tuple[SheetColumn, Unit] | None:
    """Give the column and unit that a typed key names."""
    figure = find_figure(text)
    if figure and figure[0].entry in FIGURES and not figure[0].field.startswith("range"):
        return figure
    return find_column(text) or figure


def count_known(cells: Iterable[str]) -> int:
    """Count the columns that a row would name if it were the header."""
    keys = set()
    for text in filter(None, cells):
        try:
            found = find_heading(text[:200])
        except Refusal:  # raised again if this row is the header
            keys.add(text)
            continue
        if found and (found[0] in COLUMNS or found[0].entry in FIGURES):
            keys.add(found[0].key)
        elif squeezed(text) in _NAME_HEADINGS:
            keys.add("sample")
    return len(keys)


def join_second_row(texts: list[str], below: list[str]) -> list[str] | None:
    """Join the headings to the row below them, if that row holds their units, or min and max."""
    units = {"atpct", *ROLE_OF, *(unit for column in COLUMNS for unit in column.quantity.units)}
    joined, adds, last = list(texts), [], ""
    for place, (text, cell) in enumerate(zip(texts, below, strict=False)):
        last = text or (last if squeezed(cell) in ROLE_OF else "")  # a heading merged over min and max
        if cell and cell != text and (squeezed(cell) in ROLE_OF or find_heading(last)):
            joined[place] = f"{last} ({cell.strip('()[]')})"
            adds.append(cell)
    has_numbers = any(re.match(r"[<>≤≥+-]? ?[\d.,]", cell) for cell in adds)
    return joined if not has_numbers and units & set(map(squeezed, adds)) else None


def read_header(texts: list[str], body: list[list[str]]) -> tuple[list[Heading], int | None]:
    """Give what each column holds, and the place of the one with the samples' names."""
    names = list(map(squeezed, texts))
    name_place = next((names.index(name) for name in _NAME_HEADINGS if name in names), None)
    if name_place is None and not texts[0] and any(cells[0] for cells in body):  # a table's index column
        name_place = 0
    headings = [Heading(text, *(find_heading(text) or ())) for text in texts]
    by_key: dict[str, str] = {}
    for place, (text, column, *_) in enumerate(headings):
        cells = (cells[place].lower() for cells in body)
        if _GRAIN_SIZE.fullmatch(names[place]) and not all(
            cell in EMPTY or cell.endswith("m") for cell in cells
        ):
            advice = f'"{text}" may be an ASTM number, so it is a note. If it is in µm, call it grain_um.'
            headings[place] = Heading(text, advice=advice)
        elif column and not column.field.startswith("range"):
            if column.key in by_key:
                raise Refusal(f'"{by_key[column.key]}" and "{text}" both give {column.key}. Keep one')
            by_key[column.key] = text
    for place, heading in enumerate(headings):
        is_plain_note = (
            heading == Heading(heading.text) and place != name_place and not heading.is_marked_as_note
        )
        if is_plain_note and (key := near_miss(heading.text)) and key not in by_key:
            advice = f'The column "{heading.text}" is kept as a note. If it means {key}, call it that.'
            headings[place] = Heading(heading.text, advice=advice)
    return headings, name_place
