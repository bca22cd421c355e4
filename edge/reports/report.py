"""A sample's report: one page to print and sign, kept in the store under a number."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec

from edge.refusal import Refusal
from edge.reports import wording
from edge.reports.colours import CONSTITUENT_COLOURS
from edge.reports.files import replacing
from edge.reports.page import TEMPLATES, figure_uri, render
from edge.reports.plates import map_plates, micrograph_plates
from edge.reports.plots import convergence_plot
from edge.reports.summary import figure_rows, outliers, running_totals, stored_grain_counts
from edge.samples.field import Field
from edge.samples.grain_size import grain_sizes
from edge.samples.history import Entry
from edge.samples.image import Image
from edge.samples.lab import Lab, read_lab
from edge.samples.naming import UNASSIGNED
from edge.samples.sample import Sample
from edge.samples.sheet import row_pairs
from edge.samples.status import sample_record
from edge.store.actions import Assign
from edge.store.snapshots import Snapshot, load_snapshot, save_snapshot
from edge.store.store import Store


def write_report(store: Store, name: str, path: Path) -> Snapshot:
    lab = read_lab(store)
    sample = lab.sample(name)
    if name == UNASSIGNED:
        raise Refusal("Unassigned scans have no totals to report. Assign them to a sample first.")
    with replacing(path) as draft:
        draft.touch()  # first, so that a bad path uses up no number
        facts = _facts(store, lab, sample)

        def page(number: int, time: float) -> str:
            return render(TEMPLATES / "report.html", number=number, time=time, **facts)

        snapshot = save_snapshot(store, name, _data(sample, facts), page)
        draft.write_bytes(load_snapshot(store, snapshot.number)[2].encode())
    return snapshot


def _facts(store: Store, lab: Lab, sample: Sample) -> dict[str, Any]:
    outlying = outliers(sample)
    scans: list[Field | Image] = [*sample.fields, *sample.images]
    percents = [field.percent for field in sample.fields if field.percent]
    return {
        "sample": sample,
        "figures": figure_rows(sample),
        "present": [name for name in CONSTITUENT_COLOURS if any(percent[name] for percent in percents)],
        "sizes": grain_sizes(stored_grain_counts(store, field) for field in sample.counted),
        "outliers": outlying,
        "plot": figure_uri(convergence_plot(running_totals(sample))) if len(sample.counted) > 1 else None,
        "maps": map_plates(store, sample, outlying),
        "micrographs": micrograph_plates(store, sample),
        "scans": scans,
        "sheet": row_pairs(sample.row) if sample.row else [],
        "actions": [
            entry for entry in lab.history if entry.sample == sample.name or _moved_out(entry, lab, sample)
        ],
        "model": store.models.get(sample.model) if sample.model else None,
        "version": version("phasewatch"),
        "colours": CONSTITUENT_COLOURS,
        "say": wording,
    }


def _data(sample: Sample, facts: dict[str, Any]) -> dict[str, Any]:
    """What the page says and was made from, for programs to read."""
    return sample_record(sample) | msgspec.to_builtins(
        {
            "phasewatch": facts["version"],
            "settings": sample.settings,
            "row": sample.row,
            "checks": sample.verdict.checks if sample.verdict else (),
            "grain_sizes": facts["sizes"],
            "actions": [entry.number for entry in facts["actions"] if not entry.undone],
            "files": {scan.id: scan.record.source.files for scan in facts["scans"]},
        }
    )


def _moved_out(entry: Entry, lab: Lab, sample: Sample) -> bool:
    """Moving a field out of a sample changes its totals as much as excluding it does."""
    scan = lab.by_id.get(entry.action.measurement) if isinstance(entry.action, Assign) else None
    places = scan.versions.places if scan else ()
    return any(lab.journal.namer.claim(place).sample == sample.name for place in places)
