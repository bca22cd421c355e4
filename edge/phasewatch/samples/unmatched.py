"""The sheets' rows that have no scans, and the samples that have no row."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import Any

from phasewatch.samples.naming import UNASSIGNED
from phasewatch.samples.placement import Placement
from phasewatch.samples.sheets import StoredSheet
from phasewatch.samples.versions import Versions
from phasewatch.sheet.account import Partners
from phasewatch.sheet.names import changed_by_spreadsheet, changed_name_message
from phasewatch.text import listed

NAMES_SHOWN = 5
MOST_NAMES_COMPARED = 20_000


class Unmatched:
    def __init__(self, placement: Placement, scans: Sequence[Versions[Any]]) -> None:
        self._sheets = placement.sheets
        samples, with_row = {scan.sample for scan in scans}, {UNASSIGNED}
        self._rows: dict[str, list[str]] = defaultdict(list)
        for identity, rows in placement.sheet_rows.items():
            if (name := placement.names.get(identity, "")) in samples:
                with_row.add(name)
                continue
            for sheet, row in rows:
                if row.sample != row.grade:  # such a row describes a grade
                    self._rows[sheet.file].append(row.sample)
        self._samples = {scan.sample: scan.places[0] for scan in scans if scan.sample not in with_row}

    def partners(self, sheet: StoredSheet) -> Partners:
        below = f"{self._sheets.folder_of(sheet)}/"
        samples = (name for name, at in self._samples.items() if f"{at.folder}/{at.path}".startswith(below))
        return Partners(self._rows.get(sheet.file, []), sorted(samples))

    def problems(self, sheet: StoredSheet) -> Iterator[str]:
        yield from sheet.problems
        if rows := self._rows.get(sheet.file):
            yield f"No scan matches the rows {listed(rows, NAMES_SHOWN)}."
        if numbers := list(filter(_starts_with_digit, sheet.cells)):
            samples = filter(_starts_with_digit, self.partners(sheet).samples_without_row)
            for row, sample in islice(product(numbers, samples), MOST_NAMES_COMPARED):
                if changed_by_spreadsheet(row, sample):
                    yield changed_name_message(row, sample)


def _starts_with_digit(name: str) -> bool:
    return name.rpartition("/")[2][:1].isdecimal()
