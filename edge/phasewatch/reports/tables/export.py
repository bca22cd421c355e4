"""The tables of a store's samples, and the file of `phasewatch export`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from phasewatch.errors import Refusal
from phasewatch.files import format_of
from phasewatch.reports.tables.columns import ExportColumn, rounded, table_of
from phasewatch.reports.tables.csv_file import write_csv
from phasewatch.reports.tables.fields import field_columns
from phasewatch.reports.tables.samples import sample_columns
from phasewatch.samples.field import Field
from phasewatch.samples.sample import Sample
from phasewatch.store.store import Store

TABLE_FORMATS = ("csv", "xlsx")
MOST_WORKBOOK_GRAINS = 100_000
"""So many take about a minute and a gigabyte to write."""


def sample_table(samples: Sequence[Sample]) -> pl.DataFrame:
    return table_of(sample_columns(samples), samples)


def field_table(samples: Sequence[Sample]) -> pl.DataFrame:
    fields = fields_of(samples)
    return table_of(field_columns(fields), fields)


def fields_of(samples: Sequence[Sample]) -> list[Field]:
    return [field for sample in samples for field in sample.fields]


def grain_tables(store: Store, fields: Sequence[Field]) -> Iterator[pl.DataFrame]:
    """Make the grain table of each labelled field, holding one field in memory at a time."""
    from phasewatch.reports.tables.grains import grain_table  # only this table needs the analysis
    from phasewatch.samples.loading import load_analysis, load_corrected

    labelled = [field for field in fields if field.percent]
    if not labelled:
        raise Refusal("There is no labelled EBSD field here, so there are no grains.")
    for field in labelled:
        whose = {"sample": field.sample, "field": field.id, "file": field.file, "counted": field.counted}
        # The grains come from load_corrected, which keeps their features instead of measuring them again.
        analysis = load_analysis(store, field, features=False, orientations=False)
        corrected = load_corrected(store, field)
        measurement = replace(analysis.measurement, grains=corrected.grains)
        table = grain_table(replace(analysis, measurement=measurement), corrected.named)
        yield table.select(*(pl.lit(value).alias(name) for name, value in whose.items()), pl.all())


def write_tables(store: Store, samples: Sequence[Sample], path: Path, table: str) -> None:
    """Write one table as .csv, or a workbook of samples, fields and a key, with the grains if asked for."""
    if format_of(path, TABLE_FORMATS) == "xlsx":
        _write_workbook(store, samples, path, with_grains=table == "grains")
    elif table == "grains":
        write_csv(path, grain_tables(store, fields_of(samples)))
    else:
        write_csv(path, [rounded(sample_table(samples) if table == "samples" else field_table(samples))])


def _write_workbook(store: Store, samples: Sequence[Sample], path: Path, with_grains: bool) -> None:
    from phasewatch.reports.tables.workbook import write_workbook

    fields = fields_of(samples)
    columns: dict[str, Sequence[ExportColumn[Any]]] = {
        "Samples": sample_columns(samples),
        "Fields": field_columns(fields),
    }
    key = [
        (title, each.name, each.unit or None, each.meaning) for title in columns for each in columns[title]
    ]
    sheets = {
        "Samples": table_of(columns["Samples"], samples),
        "Fields": table_of(columns["Fields"], fields),
        "Key": pl.DataFrame(
            key, dict.fromkeys(("sheet", "column", "unit", "meaning"), pl.String), orient="row"
        ),
    }
    if with_grains:
        if (grains := sum(field.record.grains for field in fields if field.percent)) > MOST_WORKBOOK_GRAINS:
            raise Refusal(f"A workbook takes {MOST_WORKBOOK_GRAINS:,} grains, not {grains:,}. Write a .csv.")
        sheets["Grains"] = pl.concat(grain_tables(store, fields)).cast({pl.Float32: pl.Float64})
    write_workbook(path, {title: rounded(table) for title, table in sheets.items()})
