import csv
import io

import pytest

from phasewatch.sheet.read import read_sheet


@pytest.fixture
def read(tmp_path):
    def read_text(text, encoding="utf-8"):
        (tmp_path / "samples.csv").write_bytes(text.encode(encoding))
        return read_sheet(tmp_path / "samples.csv")

    return read_text


@pytest.fixture
def read_cells(read):
    """Reads a sheet of one sample from its cells, by heading."""

    def read_one(cells):
        text = io.StringIO()
        csv.writer(text).writerows([["sample", *cells], ["a", *cells.values()]])
        (row,) = read(text.getvalue())
        return row

    return read_one
