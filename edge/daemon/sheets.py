"""Keeping the store's copy of a sample sheet up to date."""

from pathlib import Path

import msgspec

from edge.daemon.jobs import Declined, Done, ReadSheet
from edge.refusal import Refusal
from edge.samples.sheet import read_sheet
from edge.samples.sheet_row import SampleRow, rows_by_sample
from edge.samples.upkeep import Upkeep
from edge.store.actions import Sheet
from edge.store.text import plain_text


def take_sheet(upkeep: Upkeep, job: ReadSheet) -> Done | Declined:
    """The rows of a sheet that is deleted, or can no longer be read, stay as they were."""
    try:
        rows = read_sheet(job.export.path)
    except Refusal as refusal:
        return Declined(plain_text(refusal), may_pass=not job.export.path.exists())
    changed = store_rows(upkeep, plain_text(job.export.path), rows, job.given)
    return Done(f"{job.export.place.path}: {len(rows)} rows, {changed} changed" if changed else "")


def store_rows(upkeep: Upkeep, file: str, rows: list[SampleRow], given: bool) -> int:
    """Returns how many rows have changed."""
    journal = upkeep.reader.journal()
    new = msgspec.json.decode(msgspec.json.encode(rows_by_sample(rows)))
    old = journal.sheets.get(file, {})
    changed = {
        name: new.get(name) for name in sorted(old.keys() | new.keys()) if old.get(name) != new.get(name)
    }
    if changed or (old and given != (file in journal.given_sheets)):
        upkeep.regroup(Sheet(file, given, changed))
    for other, other_rows in journal.sheets.items():
        # Two sheets that disagree leave a sample without a row, unless this one has taken the other's place.
        was_given, shared = other in journal.given_sheets, sorted(other_rows.keys() & new.keys())
        if other != file and shared and ((given and was_given) or not Path(other).exists()):
            upkeep.regroup(Sheet(other, was_given, dict.fromkeys(shared)))
    return len(changed)
