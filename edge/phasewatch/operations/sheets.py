"""Keeping the store's copy of a sample sheet up to date."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from phasewatch.operations.presence import is_missing
from phasewatch.operations.sample_models import SampleModels
from phasewatch.samples.naming import sample_key
from phasewatch.samples.sheets import StoredSheet
from phasewatch.sheet.row import SampleRow, rows_by_sample
from phasewatch.store.filing_actions import Sheet


def store_rows(
    sample_models: SampleModels, file: str, rows: list[SampleRow], given: bool, problems: Sequence[str] = ()
) -> int:
    """Record how a sheet's rows and problems have changed. Returns the number of changed rows."""
    sheets = sample_models.reader.journal().filing.sheets
    new = msgspec.json.decode(msgspec.json.encode(rows_by_sample(rows)))
    old = sheets.get(file, StoredSheet(file, given))
    names = sorted(old.cells.keys() | new.keys())
    changed = {name: new.get(name) for name in names if old.cells.get(name) != new.get(name)}
    if changed or (old.given, old.gone, old.problems) != (given, False, tuple(problems)):
        sample_models.regroup(Sheet(file, given, changed, tuple(problems)))
    keys = set(map(sample_key, new))
    for other in (sheet for sheet in sheets.values() if sheet.file != file):
        shared = [name for name in other.cells if sample_key(name) in keys]
        if given and other.given and (shared or other.problems):  # this one has taken the other's place
            sample_models.regroup(Sheet(other.file, True, dict.fromkeys(shared)))
        elif (shared or other.problems) and not other.gone and is_missing(Path(other.file)):
            sample_models.regroup(Sheet(other.file, other.given, {}, gone=True))
    return len(changed)
