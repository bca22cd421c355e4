"""Issuing a report: the store keeps it under a number, and the user gets a file."""

from pathlib import Path

from phasewatch.errors import Refusal
from phasewatch.files import replacing
from phasewatch.reports.report import prepare_report
from phasewatch.samples.contents import read_contents
from phasewatch.samples.naming import UNASSIGNED
from phasewatch.store.snapshots import Snapshot, load_snapshot
from phasewatch.store.writing.snapshots import save_snapshot
from phasewatch.store.writing.store import WritableStore


def write_report(store: WritableStore, name: str, path: Path) -> Snapshot:
    contents = read_contents(store)
    sample = contents.sample(name)
    if name == UNASSIGNED:
        raise Refusal("Unassigned scans have no totals to report. Assign them to a sample first.")
    with replacing(path) as draft:
        draft.touch()  # first, so that a bad path uses up no number
        report = prepare_report(store, contents, sample)
        snapshot = save_snapshot(store, name, report.data, report.render)
        draft.write_bytes(load_snapshot(store, snapshot.number)[2].encode())
    return snapshot
