"""Each sample's row: that of its sheet with the typed values over it, and the questions that merges leave."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from phasewatch.errors import Refusal
from phasewatch.ms_sigma.specimen import Specimen
from phasewatch.samples.claims import NO_SAMPLE
from phasewatch.samples.placement import Placement
from phasewatch.samples.sheets import same_values
from phasewatch.sheet.row import SampleRow
from phasewatch.store.filing_actions import Enter
from phasewatch.store.records import Place


class Typed(NamedTuple):
    entry: Enter
    time: float
    joined_at: float
    """When its sample was renamed or merged into the present one, or 0."""


class Rows:
    """All by today's name of the sample."""

    def __init__(self, rows: Mapping[str, SampleRow]) -> None:
        self.rows = dict(rows)
        self.questions: dict[str, list[str]] = defaultdict(list)
        self.notes: dict[str, list[str]] = defaultdict(list)
        self._added_at: dict[str, float] = {}

    def take_sheets(self, placement: Placement) -> None:
        for identity, rows in placement.sheet_rows.items():
            if identity != NO_SAMPLE and (name := placement.names.get(identity)):
                self.rows[name], note = placement.sheets.choose(name, rows)
                self.notes[name] += [note] if note else []
                self._added_at[name] = placement.row_added_at(identity)
        self._ask_about_merged_rows(placement)

    def take_typed(self, name: str, typed: Sequence[Typed]) -> None:
        """Lay a sample's entries over its row, oldest first."""
        from phasewatch.sheet.pairs import row_from_pairs

        row = self.rows.get(name, SampleRow(sample=name))
        if any(each.joined_at for each in typed):
            self.questions[name] += _merge_questions(row, self._added_at.get(name, 0.0), typed)
        for entry, _, _ in typed:
            try:
                row = row_from_pairs(entry.pairs, row)
            except Refusal as refusal:  # the sheet has changed since
                fault = f"The values entered ({', '.join(entry.pairs)}) do not fit the sheet's row: {refusal}"
                row = SampleRow(sample=name, specimen=Specimen(fault=fault), questions=(fault,))
        self.rows[name] = row

    def _ask_about_merged_rows(self, placement: Placement) -> None:
        """Ask where a folder with a row was moved into a sample that had scans and a different row."""
        for move in placement.moves:
            old, new = (placement.at(Place(each.folder, f"{each.path}/")) for each in (move.old, move.new))
            old_row, new_row = (self.rows.get(placement.names.get(each, "")) for each in (old, new))
            if old in placement.homes or not (old_row and new_row) or same_values(old_row, new_row):
                continue
            stayed = (
                scan for scan in placement.scans if len(scan.stays) == 1 and placement.home(scan) == new
            )
            if any(scan.stays[0].since < move.began for scan in stayed):
                self.questions[new_row.sample].append(
                    f"The folder of {old_row.sample} was merged into {new_row.sample}, and their rows in the "
                    f"sheet differ. Delete the row {old_row.sample} if that is right, or move its scans back."
                )


def _merge_questions(row: SampleRow, row_added_at: float, typed: Sequence[Typed]) -> Iterator[str]:
    """Ask about each value on which two samples differed when they became one, unless it was typed since."""
    from phasewatch.sheet.by_key import row_values
    from phasewatch.sheet.pairs import row_from_pairs

    stated: dict[str, dict[str, tuple[float | str, Typed]]] = defaultdict(dict)
    for each in typed:
        with suppress(Refusal):
            for column, value in row_values(row_from_pairs(each.entry.pairs, SampleRow())).items():
                stated[column][each.entry.sample] = value, each
    in_sheet = row_values(row)
    for column, by_name in stated.items():
        joined_at = max(each.joined_at for _, each in by_name.values())
        if max(each.time for _, each in by_name.values()) > joined_at:
            continue
        sources = {value: f"typed for {name}" for name, (value, _) in by_name.items()}
        overruled = any(not each.joined_at for _, each in by_name.values())
        if column in in_sheet and row_added_at < joined_at and not overruled:
            sources.setdefault(in_sheet[column], "in the sheet")
        if len(sources) > 1:
            values = " and ".join(f"{value} ({source})" for value, source in sources.items())
            yield (
                f"Two samples were merged into {row.sample}, and their values for {column} differ: {values}. "
                "Enter the right one with `phasewatch composition`."
            )
