"""The sample table's columns on the martensite start."""

from phasewatch.reports.tables.columns import ExportColumn
from phasewatch.samples.sample import Sample

MS_COLUMNS = [
    ExportColumn[Sample]("ms_c", "°C", "Martensite start without stress", lambda each: each.ms.ms_c)
]
