"""Keeping the store's copy of a sample sheet up to date."""

from pathlib import Path

import msgspec

from phasewatch.operations.sample_models import SampleModels
from phasewatch.sheet.row import SampleRow, rows_by_sample
from phasewatch.store.filing_actions import Sheet


def store_rows(sample_models: SampleModels, file: str, rows: list[SampleRow], given: bool) -> int:
    """Returns how many rows have changed."""
    journal = sample_models.reader.journal()
    new = msgspec.json.decode(msgspec.json.encode(rows_by_sample(rows)))
    old = journal.filing.sheets.get(file, {})
    changed = {
        name: new.get(name) for name in sorted(old.keys() | new.keys()) if old.get(name) != new.get(name)
    }
    if changed or (old and given != (file in journal.filing.given_sheets)):
        sample_models.regroup(Sheet(file, given, changed))
    for other, other_rows in journal.filing.sheets.items():
        # Two sheets that disagree leave a sample without a row, unless this one has taken the other's place.
        was_given, shared = other in journal.filing.given_sheets, sorted(other_rows.keys() & new.keys())
        if other != file and shared and ((given and was_given) or not Path(other).exists()):
            sample_models.regroup(Sheet(other, was_given, dict.fromkeys(shared)))
    return len(changed)
