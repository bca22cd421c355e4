"""What the stored actions say about where scans are, and about each sample's row of the sheet."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import msgspec

from phasewatch.errors import Refusal
from phasewatch.ms_sigma.specimen import Specimen
from phasewatch.samples.naming import Namer
from phasewatch.sheet.row import SampleRow, rows_by_sample
from phasewatch.store.actions import ActionRecord
from phasewatch.store.filing_actions import Configure, Enter, Found, Sheet
from phasewatch.store.records import Place


class Filing:
    def __init__(self, standing: Iterable[ActionRecord]) -> None:
        """standing holds the actions that were not undone, oldest first."""
        self.on_measurement: dict[str, list[ActionRecord]] = defaultdict(list)
        self.places: dict[str, list[Place]] = defaultdict(list)
        self.left: dict[str, tuple[Place, ...]] = {}
        self.sheets: dict[str, dict[str, dict[str, Any]]] = {}
        self.given_sheets: set[str] = set()
        self.configuration = Configure()
        self._entered: list[Enter] = []
        for record in standing:
            self._apply(record)

    @cached_property
    def namer(self) -> Namer:
        names = {name for rows in self.sheets.values() for name in rows}
        return Namer(names, self.configuration.name_patterns)

    @cached_property
    def rows(self) -> dict[str, SampleRow]:
        """Rows of the sheets that were found, overruled by those given, and then by values typed in."""
        rows: dict[str, SampleRow] = {}
        for given in (False, True):
            files = [file for file in sorted(self.sheets) if (file in self.given_sheets) == given]
            cells = [row for file in files for row in self.sheets[file].values()]
            rows |= rows_by_sample(msgspec.convert(cells, list[SampleRow]))
        for entry in self._entered:
            rows[entry.sample] = _typed_over(rows.get(entry.sample, SampleRow(sample=entry.sample)), entry)
        return rows

    def _apply(self, record: ActionRecord) -> None:
        match action := record.action:
            case Found():
                self.places[action.measurement].append(action.place)
                self.left[action.measurement] = action.left
            case Enter():
                self._entered.append(action)
            case Configure():
                self.configuration = action
            case Sheet():
                rows = self.sheets.setdefault(action.file, {})
                for name, row in action.rows.items():
                    if row is None:
                        rows.pop(name, None)
                    else:
                        rows[name] = row
                (self.given_sheets.add if action.given else self.given_sheets.discard)(action.file)
            case _ if measurement := getattr(action, "measurement", None):
                self.on_measurement[measurement].append(record)


def _typed_over(row: SampleRow, entry: Enter) -> SampleRow:
    from phasewatch.sheet.read import row_from_pairs

    try:
        return row_from_pairs(entry.pairs, row)
    except Refusal as refusal:  # the sheet has changed since
        fault = f"The values entered ({', '.join(entry.pairs)}) do not fit the sheet's row: {refusal}"
        return SampleRow(sample=row.sample, specimen=Specimen(fault=fault))
