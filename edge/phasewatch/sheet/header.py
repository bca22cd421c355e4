"""Recognising a sheet's header, and what each of its columns holds."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice, zip_longest

from phasewatch.errors import Refusal
from phasewatch.sheet.columns import (
    COLUMNS,
    SAMPLE_HEADINGS,
    SheetColumn,
    Unit,
    find_column,
    near_miss,
    words,
)
from phasewatch.sheet.values import Cell, cell_text

MAX_COLUMNS = 1000


@dataclass(frozen=True)
class Header:
    headings: list[str]
    sample: int | None
    known: dict[int, tuple[SheetColumn, Unit]]
    notes: dict[int, str]
    warnings: tuple[str, ...]


def header_likeness(cells: Iterable[Cell]) -> int:
    """How many columns a row would name as the header."""
    named = set()
    for heading in islice((cell for cell in cells if isinstance(cell, str) and cell), MAX_COLUMNS):
        try:
            found = find_column(heading)
        except Refusal:  # raised again if this row is the header
            named.add(heading)
            continue
        if found or "".join(words(heading[:80])) in SAMPLE_HEADINGS:
            named.add(found[0].key if found else "sample")
    return len(named)


def with_units(headings: list[str], cells: list[Cell]) -> list[str] | None:
    """The headings joined to the row below them, if that row holds their units."""
    units = [cell_text(cell).strip("()[]") for cell in cells]
    known = [
        (heading, unit)
        for heading, unit in zip(headings, units, strict=False)
        if unit and find_column(heading)
    ]
    spellings = {"atpct", *(unit for column in COLUMNS.values() for unit in column.units)}
    is_unit = ["".join(words(unit)) in spellings for _, unit in known]
    if not any(is_unit) or any(re.match(r"[<+-]?[\d.,]", unit) for _, unit in known):
        return None
    return [
        f"{heading} ({unit})" if unit and (heading, unit) in known else heading
        for heading, unit in zip_longest(headings, units[: len(headings)])
    ]


def read_header(headings: list[str]) -> Header:
    if any(headings[MAX_COLUMNS:]):
        raise Refusal(f"it has more than the limit of {MAX_COLUMNS} columns")
    headings = headings[:MAX_COLUMNS]
    names = ["".join(words(heading)) for heading in headings]
    sample = next((names.index(name) for name in SAMPLE_HEADINGS if name in names), None)
    known: dict[int, tuple[SheetColumn, Unit]] = {}
    places: dict[str, int] = {}
    for place, heading in enumerate(headings):
        if found := find_column(heading):
            known[place] = found
            if (first := places.setdefault(found[0].key, place)) != place:
                raise Refusal(f'"{headings[first]}" and "{heading}" both give {found[0].key}. Keep one')
    if sample is None and not headings[0]:  # a table's index column
        sample = 0
    notes = {place: text for place, text in enumerate(headings) if place != sample and place not in known}
    warnings = tuple(
        f'The column "{heading}" is kept as a note. If it means {key}, call it that.'
        for heading in notes.values()
        if heading and (key := near_miss(heading)) and key not in places
    )
    known = dict(sorted(known.items(), key=lambda item: list(COLUMNS).index(item[1][0].key)))
    return Header(headings, sample, known, notes, warnings)
