"""What `status` and `relabel` print. It is plain text, since a rich table of 2,000 rows takes seconds."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from rich.cells import cell_len

from phasewatch.constituents.names import CONSTITUENTS, FIGURES
from phasewatch.samples.contents import Contents
from phasewatch.samples.naming import UNASSIGNED
from phasewatch.samples.sample import DAMAGE_WARNING, Sample
from phasewatch.samples.status import field_count
from phasewatch.store.health import Health
from phasewatch.text import printable

SHOWN = 20
"""Of the waiting and of the refused files."""


def overview_lines(contents: Contents, health: Health) -> Iterator[str]:
    yield from map(printable, _daemon_lines(health))
    yield from (f"Damage: {printable(message)}" for message in contents.damaged)
    yield ""
    if contents.samples:
        yield from _totals_lines(list(contents.samples.values()))
    else:
        yield "No scans yet. Run `phasewatch watch FOLDER --store DIR` and export one to FOLDER/<sample>/."
    for sample in contents.samples.values():
        if left_out := sum(not field.counted for field in sample.fields):
            why = (
                "assign them to a sample"
                if sample.name == UNASSIGNED
                else "`phasewatch status SAMPLE` says why"
            )
            yield f"{printable(sample.name)}: fields not counted: {left_out}; {why}."
        yield from (
            printable(f"{sample.name}: {warning}") for warning in sample.warnings if warning != DAMAGE_WARNING
        )
    if contents.refused:
        yield f"\nRefused files: {len(contents.refused)}" + (
            "; --json lists all" if len(contents.refused) > SHOWN else ""
        )
        yield from (printable(f"  {each.file}: {each.reason}") for each in contents.refused[:SHOWN])


def sample_lines(sample: Sample) -> Iterator[str]:
    yield from _totals_lines([sample])
    if sample.fields:
        shown = [name for name in CONSTITUENTS if any(f.percent and f.percent[name] for f in sample.fields)]
        rows = [
            [f"{field.id[:8]} {field.file}", f"{field.record.step_um:.3g}"]
            + [f"{field.percent[name]:.1f}" if field.percent else "" for name in shown]
            + [f"not counted: {field.not_counted}" if field.not_counted else ""]
            for field in sample.fields
        ]
        yield from ("", *_table(["field", "step µm", *shown, ""], rows))
    if sample.images:
        rows = [[f"{image.id[:8]} {image.file}", image.not_counted or ""] for image in sample.images]
        yield from ("", *_table(["picture", ""], rows))
    notes = [f"{field.file}: {warning}" for field in sample.fields for warning in field.record.warnings]
    yield from map(printable, [*sample.warnings, *notes, *(sample.ms.warnings if sample.row else ())])


def relabelled_lines(before: Sample, after: Sample, number: int | None) -> Iterator[str]:
    if number is None and before.totals == after.totals:
        yield printable(f"{after.name} already has the current models and settings. Nothing has changed.")
        return
    yield printable(f"{after.name}: {before.model or before.cnn} -> {after.model or after.cnn}")
    if before.totals and after.totals:
        pairs = {
            name: (before.totals.estimates[name].mean, after.totals.estimates[name].mean) for name in FIGURES
        }
        rows = [
            [name, f"{old:.1f}", f"{new:.1f}", f"{new - old:+.1f}", ""] for name, (old, new) in pairs.items()
        ]
        yield from _table(["percent", "before", "after", "change", ""], rows)
    if before.ms != after.ms:
        yield f"{before.ms.headline} -> {after.ms.headline}"
    if number:
        yield f"Reports already made stay as they are. This is action {number}, and can be undone."


def _daemon_lines(health: Health) -> Iterator[str]:
    seen = f"{datetime.fromtimestamp(health.heartbeat or 0):%Y-%m-%d %H:%M:%S}"
    if health.state == "running":
        runs = f", with {health.model} on {health.runner}" if health.runner else ""
        yield f"The daemon is watching {', '.join(health.folders)}{runs}."
    elif health.state == "never started":
        yield "No daemon has run on this store."
    else:
        yield f"The daemon is {'NOT RUNNING' if health.state == 'stopped' else 'STALLED'}; last seen {seen}."
    yield from (f"Problem: {problem}" for problem in health.problems)
    if health.working_on:
        yield f"Busy: {health.working_on}"
    if health.queued:
        yield f"Files waiting: {health.queued}"
        yield from (f"  {each.file}: {each.why}" for each in health.queue[:SHOWN])


def _totals_lines(samples: Sequence[Sample]) -> Iterator[str]:
    pooled = [sample.totals for sample in samples if sample.totals]
    shown = [name for name in FIGURES if any(totals.estimates[name].mean for totals in pooled)]
    rows = []
    for sample in samples:
        estimates = [sample.totals.estimates[name] if sample.totals else None for name in shown]
        figures = [
            f"{e.mean:.1f}" + ("" if e.ci95 is None else f" ±{e.ci95:.1f}") if e else "" for e in estimates
        ]
        remarks = [
            sample.verdict.outcome if sample.verdict else "",
            sample.ms.headline if sample.row and sample.ms.method != "none" else "",
            f"pictures: {len(sample.images)}" if sample.images else "",
        ]
        rows.append([sample.name, str(field_count(sample)), *figures, "; ".join(filter(None, remarks))])
    yield from _table(["sample", "fields", *shown, ""], rows)
    if pooled:
        yield "Percent of area, ± the 95 % interval of sampling alone."
    errors = {sample.model: sample.fraction_error for sample in samples if sample.fraction_error is not None}
    for model, error in errors.items():
        yield printable(f"The labeler {model} adds an error of about {error:.1f} points (on simulated maps).")


def _table(headings: list[str], rows: list[list[str]]) -> Iterator[str]:
    """Text in the first and the last column, and numbers between them."""
    table = [[printable(cell) for cell in row] for row in (headings, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*table, strict=True)]
    for first, *numbers, last in table:
        cells = [cell.rjust(width) for cell, width in zip(numbers, widths[1:], strict=False)]
        yield "  ".join([first + " " * (widths[0] - cell_len(first)), *cells, last]).rstrip()
