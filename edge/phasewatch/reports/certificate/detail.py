"""The part of a report that lets a reader follow a result back to its files."""

from importlib.metadata import version

from phasewatch.rendering.wording import entry_text, full_time
from phasewatch.reports.blocks import Block, Cell, Column, Facts, Heading, Paragraph, Table, row_of
from phasewatch.reports.certificate.pictures import ReportPictures
from phasewatch.reports.sections import field_table, short_file
from phasewatch.samples.contents import Contents
from phasewatch.samples.field import Field
from phasewatch.samples.history import Entry
from phasewatch.samples.image import Image
from phasewatch.samples.sample import Sample
from phasewatch.sheet.read import row_pairs
from phasewatch.store.filing_actions import Assign
from phasewatch.store.store import Store

FRACTION_METHOD = (
    "Area-weighted means and Student's intervals over fields, with statistics as in ASTM E562 and E1245."
)
GRAIN_SIZE_METHOD = (
    "Planimetric count as in ASTM E112, of grains of at least ten points. The size is the diameter of the "
    "circle with the mean area."
)


def detail_blocks(store: Store, contents: Contents, sample: Sample, pictures: ReportPictures) -> list[Block]:
    blocks: list[Block] = []
    if sample.fields:
        blocks += [Heading("Fields"), field_table(sample), *pictures.running_totals(sample)]
    blocks += [Heading("Corrections and other actions"), _actions(actions_of(contents, sample))]
    blocks += [Heading("Method"), _method(store, sample), Heading("Source files"), _files(sample)]
    return [*blocks, *pictures.maps(sample), *pictures.images(sample)]


def actions_of(contents: Contents, sample: Sample) -> list[Entry]:
    return [
        entry
        for entry in contents.history
        if entry.sample == sample.name or _moved_out(entry, contents, sample)
    ]


def _moved_out(entry: Entry, contents: Contents, sample: Sample) -> bool:
    """Moving a field out of a sample changes its totals as much as excluding it does."""
    scan = contents.by_id.get(entry.action.measurement) if isinstance(entry.action, Assign) else None
    places = scan.versions.places if scan else ()
    return any(contents.journal.filing.namer.claim(place).sample == sample.name for place in places)


def _actions(entries: list[Entry]) -> Block:
    if not entries:
        return Paragraph("None.")
    columns = [Column("No.", "number"), Column("Time"), Column("By"), Column("Action", "wide")]
    rows = [
        row_of(
            *(str(entry.number), full_time(entry.time), entry.user),
            Cell(entry_text(entry), "note" if entry.undone else "plain"),
        )
        for entry in entries
    ]
    return Table("actions", columns, rows)


def _method(store: Store, sample: Sample) -> Facts:
    rows = [("Program", f"phasewatch {version('phasewatch')}")]
    if sample.model and sample.settings:
        model = store.models.get(sample.model)
        rows += [("Model", model.id), ("Model's SHA-256", model.sha256), ("Fractions", FRACTION_METHOD)]
        rows += [("Grain angle", f"{sample.settings.grain_angle_deg:g}°"), ("Grain size", GRAIN_SIZE_METHOD)]
        rows += [
            ("Phase mapping", f"{name} counts as {role}") for name, role in sample.settings.phases.items()
        ]
    if sample.row:
        pairs = row_pairs(sample.row)
        rows += [("Sample sheet", ", ".join(pairs))] if pairs else []
        rows += sample.row.notes.items()
    return Facts(rows)


def _files(sample: Sample) -> Table:
    scans: list[Field | Image] = [*sample.fields, *sample.images]
    rows = [
        row_of(
            file.name if number else short_file(scan),
            Cell(file.sha256 or f"not hashed: {file.size_bytes:,} bytes, mostly patterns", "code"),
            remark="" if number else _file_remark(scan),
        )
        for scan in scans
        for number, file in enumerate(scan.record.source.files)
    ]
    return Table("files", [Column("File", "wide"), Column("SHA-256")], rows)


def _file_remark(scan: Field | Image) -> str:
    return f"Not counted ({scan.not_counted})." if isinstance(scan, Image) and scan.not_counted else ""
