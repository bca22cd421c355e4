"""Public exports against the values that MTEX gives for them."""

import csv

import numpy as np
import pytest

from phasewatch.errors import Refusal
from phasewatch.grains.measurement import measure
from phasewatch.io.ebsd.ebsd_map import ABSENT, UNINDEXED
from phasewatch.io.read import read_scan
from phasewatch.settings import Settings
from tests.support.maps import assert_valid

NOT_MAPS = {"eclogite.ctf": "not a map", "Test_European_2.ctf": "multi-slice"}
IN_NANOMETRES = "ACOM.ang"


@pytest.fixture(scope="module")
def maps(real_data):
    with (real_data / "ebsd" / "reference.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["file"] not in NOT_MAPS]
    assert len(rows) >= 29
    return [(row, read_scan(real_data / "ebsd" / row["file"])) for row in rows]


def test_points_phases_step_and_quality(maps):
    for row, scan in maps:
        name = row["file"]
        assert_valid(scan)
        assert (scan.points, scan.indexed_points) == (int(row["total_points"]), int(row["indexed_points"])), (
            name
        )
        assert scan.partial == row["note"].startswith("incomplete"), name
        counts = {f"{phase.name}={np.sum(scan.phase == n)}" for n, phase in enumerate(scan.phases, 1)}
        assert counts >= set(row["indexed_per_phase"].split("|")) - {""}, name
        if row["step"]:
            assert scan.step_x_um * 1000 ** (name == IN_NANOMETRES) == pytest.approx(
                float(row["step"]), 1e-4
            ), name
        if row["mean_quality"]:
            mean = scan.quality[(scan.phase != UNINDEXED) & (scan.phase != ABSENT)].mean(dtype=float)
            assert mean == pytest.approx(float(row["mean_quality"]), rel=1e-5, abs=1e-3), name


def test_grains_and_kam(maps):
    for row, scan in maps:
        if row["mean_kam_deg"]:
            found = measure(scan, Settings())
            grains = pytest.approx(int(row["grains_5deg_min10px"]), rel=0.01, abs=1)
            kam = pytest.approx(float(row["mean_kam_deg"]), abs=0.005)
            assert (found.grains_min10, found.mean_kam_deg) == (grains, kam), row["file"]


@pytest.mark.parametrize(
    ("name", "reason"), [*NOT_MAPS.items(), ("martensite.cpr", r"\.crc file .* missing")]
)
def test_what_is_refused(real_data, name, reason):
    with pytest.raises(Refusal, match=reason):
        read_scan(real_data / "ebsd" / name)
