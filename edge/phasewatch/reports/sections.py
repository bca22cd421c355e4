"""What both a report and a published page say about a sample."""

from phasewatch.constituents.names import CONSTITUENTS
from phasewatch.rendering.colours import CONSTITUENT_COLOURS
from phasewatch.rendering.wording import counted, limits_text, margin_text, percent_text, sentence
from phasewatch.reports.blocks import (
    Bar,
    Block,
    Cell,
    Column,
    Facts,
    Heading,
    Paragraph,
    Table,
    Title,
    row_of,
)
from phasewatch.samples.field import Field
from phasewatch.samples.image import Image
from phasewatch.samples.sample import Sample
from phasewatch.samples.summary import figure_rows, outliers
from phasewatch.store.store import Store


def title_of(sample: Sample) -> Title:
    return Title(sample.name, "", sample.verdict.outcome if sample.verdict else None)


def result_blocks(store: Store, sample: Sample) -> list[Block]:
    blocks: list[Block] = [Paragraph(warning, "warning") for warning in sample.warnings]
    if not sample.totals:
        return [
            *blocks,
            Paragraph("No EBSD field counts for this sample, so there are no fractions.", "warning"),
        ]
    columns = [Column("Constituent"), Column("Area, %", "number"), Column("Sampling, 95 %", "number")]
    columns += [Column("Range, %", "number"), Column("Limits, %", "number"), Column("Verdict", "wide")]
    rows = [
        row_of(
            Cell(row.name, swatch=CONSTITUENT_COLOURS.get(row.name)),
            Cell(percent_text(row.estimate.mean), "strong"),
            margin_text(row.estimate.ci95),
            "{:.1f} to {:.1f}".format(*row.check.possible) if row.check and row.check.possible else "",
            limits_text(row.check.minimum, row.check.maximum) if row.check else "",
            Cell(row.check.outcome, row.check.outcome) if row.check else "",
        )
        for row in figure_rows(sample)
    ]
    bar = Bar(
        [(CONSTITUENT_COLOURS[name], percent) for name, percent in sample.totals.percent.items() if percent]
    )
    area_um2 = sum(field.record.area_um2 for field in sample.counted)
    facts = [("Measured", f"From {counted(len(sample.counted), 'field')}, {area_um2:,.0f} µm² in all.")]
    facts += [("Martensite start", sample.ms.headline)]
    return [*blocks, Heading("Area fractions"), bar, Table("fractions", columns, rows), Facts(facts)]


def field_table(sample: Sample) -> Table:
    percents = [field.percent for field in sample.fields if field.percent]
    present = [name for name in CONSTITUENTS if any(percent[name] for percent in percents)]
    columns = [Column("No.", "number"), Column("File", "wide")]
    columns += [Column(heading, "number") for heading in ("Step,\nµm", "Area,\nµm²", "Hit rate,\n%")]
    columns += [
        Column(f"{name[:4]}.,\n%" if len(present) > 5 and len(name) > 5 else f"{name},\n%", "number")
        for name in present
    ]
    outlying = outliers(sample)
    rows = [
        row_of(
            *(str(number), short_file(field), f"{field.record.step_um:.3g}", f"{field.record.area_um2:,.0f}"),
            f"{100 * field.record.hit_rate:.1f}",
            *(percent_text(field.percent[name]) if field.percent else "" for name in present),
            remark=_field_remark(field, outlying.get(field.id)),
        )
        for number, field in enumerate(sample.fields, 1)
    ]
    return Table("fields", columns, rows)


def short_file(scan: Field | Image) -> str:
    return scan.file.removeprefix(f"{scan.sample}/")


def _field_remark(field: Field, outlying_in: str | None) -> str:
    remarks = [] if field.counted else [f"Not counted ({field.not_counted})."]
    remarks += ["A partial scan, accepted."] if field.record.partial and field.accepted else []
    remarks += [f"Outlying in {outlying_in}, and counted."] if outlying_in else []
    return " ".join([*remarks, *map(sentence, field.warnings)])
