"""Values that were typed for a sample, laid over its row of the sheet."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from phasewatch.errors import Refusal
from phasewatch.ms_sigma.specimen import Specimen
from phasewatch.sheet.row import SampleRow
from phasewatch.store.filing_actions import Enter


class Typed(NamedTuple):
    entry: Enter
    time: float
    joined_at: float
    """When its sample was renamed or merged into the present one, or 0."""


def typed_over(row: SampleRow, typed: Sequence[Typed]) -> SampleRow:
    """Apply the entries, oldest first."""
    from phasewatch.sheet.read import row_from_pairs

    for entry, _, _ in typed:
        try:
            row = row_from_pairs(entry.pairs, row)
        except Refusal as refusal:  # the sheet has changed since
            fault = f"The values entered ({', '.join(entry.pairs)}) do not fit the sheet's row: {refusal}"
            row = SampleRow(sample=row.sample, specimen=Specimen(fault=fault))
    return row


def merge_questions(row: SampleRow, row_added_at: float, typed: Sequence[Typed]) -> Iterator[str]:
    """Ask about each value on which two samples differed when they became one, unless it was typed since."""
    if not any(each.joined_at for each in typed):
        return
    from phasewatch.sheet.by_key import row_values
    from phasewatch.sheet.read import row_from_pairs

    stated: dict[str, dict[str, tuple[float | str, Typed]]] = {}
    for each in typed:
        with suppress(Refusal):
            for column, value in row_values(row_from_pairs(each.entry.pairs, SampleRow())).items():
                stated.setdefault(column, {})[each.entry.sample] = value, each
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
                f"Enter the right one with `phasewatch composition`."
            )
