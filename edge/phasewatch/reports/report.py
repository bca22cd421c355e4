"""A sample's report: one page to print and sign."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import msgspec

from phasewatch.rendering import wording
from phasewatch.rendering.colours import CONSTITUENT_COLOURS
from phasewatch.rendering.plots import convergence_plot
from phasewatch.reports.page import TEMPLATES, figure_uri, render
from phasewatch.reports.report_pictures import field_pictures, image_pictures
from phasewatch.samples.contents import Contents
from phasewatch.samples.field import Field
from phasewatch.samples.grain_size import grain_sizes
from phasewatch.samples.history import Entry
from phasewatch.samples.image import Image
from phasewatch.samples.loading import stored_grain_counts
from phasewatch.samples.sample import Sample
from phasewatch.samples.status import sample_record
from phasewatch.samples.summary import figure_rows, outliers, running_totals
from phasewatch.sheet.read import row_pairs
from phasewatch.store.filing_actions import Assign
from phasewatch.store.store import Store


@dataclass(frozen=True)
class Report:
    data: dict[str, Any]
    """What the page says and was made from, for programs to read."""
    render: Callable[[int, float], str]
    """Gives the page for a number and a time."""


def prepare_report(store: Store, contents: Contents, sample: Sample) -> Report:
    facts = _facts(store, contents, sample)
    return Report(
        _data(sample, facts),
        lambda number, time: render(TEMPLATES / "report.html", number=number, time=time, **facts),
    )


def _facts(store: Store, contents: Contents, sample: Sample) -> dict[str, Any]:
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
        "maps": field_pictures(store, sample, outlying),
        "images": image_pictures(store, sample),
        "scans": scans,
        "sheet": row_pairs(sample.row) if sample.row else [],
        "actions": [
            entry
            for entry in contents.history
            if entry.sample == sample.name or _moved_out(entry, contents, sample)
        ],
        "model": store.models.get(sample.model) if sample.model else None,
        "version": version("phasewatch"),
        "colours": CONSTITUENT_COLOURS,
        "say": wording,
    }


def _data(sample: Sample, facts: dict[str, Any]) -> dict[str, Any]:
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


def _moved_out(entry: Entry, contents: Contents, sample: Sample) -> bool:
    """Moving a field out of a sample changes its totals as much as excluding it does."""
    scan = contents.by_id.get(entry.action.measurement) if isinstance(entry.action, Assign) else None
    places = scan.versions.places if scan else ()
    return any(contents.journal.filing.namer.claim(place).sample == sample.name for place in places)
