"""The table with a row for each EBSD field."""

from collections.abc import Sequence

from phasewatch.constituents.names import CONSTITUENTS
from phasewatch.rendering.wording import full_time
from phasewatch.reports.tables.columns import ExportColumn
from phasewatch.samples.field import Field

FieldColumn = ExportColumn[Field]


def field_columns(fields: Sequence[Field]) -> list[FieldColumn]:
    """List the columns that these fields need."""
    return [
        FieldColumn("sample", "", "The sample's name", lambda each: each.sample, str),
        FieldColumn("field", "", "The field's id", lambda each: each.id, str),
        FieldColumn("file", "", "The export, below its watched folder", lambda each: each.file, str),
        FieldColumn("arrived", "", "When it reached the store", lambda each: full_time(each.time), str),
        FieldColumn("counted", "", "Whether it is in the sample's totals", lambda each: each.counted, bool),
        FieldColumn("not_counted", "", "Why it is not", lambda each: each.not_counted, str),
        *map(_percent_column, CONSTITUENTS),
        FieldColumn(
            "hit_rate_percent", "%", "Points that were indexed", lambda each: 100 * each.record.hit_rate
        ),
        FieldColumn(
            "mean_kam_deg", "°", "Mean kernel average misorientation", lambda each: each.record.mean_kam_deg
        ),
        FieldColumn("area_um2", "µm²", "The measured area", lambda each: each.record.area_um2),
        FieldColumn("step_um", "µm", "The distance between points", lambda each: each.record.step_um),
        FieldColumn("points", "", "Points in the file", lambda each: each.record.points, int),
        FieldColumn("grains", "", "Regions that were named", lambda each: each.record.grains, int),
        FieldColumn("corrections", "", "Corrections by users", lambda each: len(each.corrections), int),
        FieldColumn("model", "", "The labeler", lambda each: each.model, str),
        FieldColumn("sha256", "", "The export's SHA-256", lambda each: each.record.source.sha256, str),
    ]


def _percent_column(name: str) -> FieldColumn:
    meaning = f"Area of {name}, after corrections"
    return FieldColumn(f"{name}_percent", "%", meaning, lambda each: each.percent and each.percent[name])
