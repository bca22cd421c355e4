"""Files whose points or channels are not where they usually are."""

import re
from dataclasses import replace

import h5py
import numpy as np
import pytest

import phasewatch
from phasewatch.errors import Refusal
from phasewatch.io.ebsd.ebsd_map import ABSENT, UNINDEXED
from phasewatch.io.read import read_scan
from phasewatch.simulator.exports import export_bytes
from phasewatch.simulator.recipe import Instrument, Recipe
from phasewatch.simulator.steel import simulate
from tests.support.maps import assert_same_map, patchwork
from tests.support.vendor_files import edax_records, write_bruker_h5, write_edax_h5, written

SCAN = patchwork(24, 30, grain=4)


def without_unindexed(scan):
    return replace(scan, phase=np.where(scan.phase == UNINDEXED, np.uint8(ABSENT), scan.phase))


@pytest.mark.parametrize("name", ["map.ctf", "map.ang"])
@pytest.mark.parametrize("hexagonal", [False, True])
def test_rows_that_were_left_out_are_unindexed(tmp_path, name, hexagonal):
    scan = patchwork(24, 30, hexagonal=hexagonal, unindexed=0.2)
    scan.phase[:3, :4] = UNINDEXED
    read = read_scan(written(without_unindexed(scan), tmp_path / name))
    np.testing.assert_array_equal(read.phase, scan.phase)
    assert (read.points, read.partial) == (scan.indexed_points, False)


def test_where_unindexed_points_are_listed_only_an_enclosed_gap_is_a_hole(tmp_path):
    scan = replace(SCAN, phase=SCAN.phase.copy())
    scan.phase[:10, 5:15] = scan.phase[15:18, 20:24] = ABSENT
    read = read_scan(written(scan, tmp_path / "map.ctf"))
    assert (read.phase[:10, 5:15] == ABSENT).all()
    assert (read.phase[15:18, 20:24] == UNINDEXED).all()


def test_the_outline_of_a_map_with_holes_stays_unmeasured(tmp_path):
    row, column = np.indices(SCAN.phase.shape)
    distance = np.hypot((row - 11.5) / 12, (column - 14.5) / 15)
    scan = replace(SCAN, phase=np.where(distance > 1, np.uint8(ABSENT), SCAN.phase))
    read = read_scan(written(without_unindexed(scan), tmp_path / "map.ctf"))
    assert (read.phase[distance > 1] == ABSENT).all()
    np.testing.assert_array_equal(read.phase[distance < 0.9], scan.phase[distance < 0.9])


def test_martensite_is_kept_when_its_unindexed_rows_are_left_out(tmp_path):
    steel = simulate(Recipe({"ferrite": 6, "martensite": 4}), Instrument(), (120, 150), 0)
    scan = steel.scan
    scan.phase[scan.quality < np.quantile(scan.quality, 0.15)] = UNINDEXED
    whole = phasewatch.analyze(written(scan, tmp_path / "map.ctf"))
    sparse = phasewatch.analyze(written(without_unindexed(scan), tmp_path / "map.ctf"))
    assert sparse.percent == pytest.approx(whole.percent, abs=2)
    assert sparse.record()["measured_points"] == 120 * 150


def test_the_header_says_which_column_is_the_quality(tmp_path):
    text = export_bytes(SCAN, ".ctf").replace(b"Prj\tsimulated.cpr", b"EMsoft v. 5; MAD=CI, BC=OSM, BS=IQ")
    (tmp_path / "map.ctf").write_bytes(re.sub(rb"\t\d+(\t\d+\r)", rb"\t7\1", text))
    assert_same_map(read_scan(tmp_path / "map.ctf"), SCAN)


def test_positions_that_count_points_take_the_headers_step(tmp_path):
    records = edax_records(SCAN)
    records[:, 3:5] /= SCAN.step_x_um
    write_edax_h5(SCAN, tmp_path / "map.oh5", records)
    assert_same_map(read_scan(tmp_path / "map.oh5"), SCAN)


@pytest.mark.parametrize("cell_names", [("Data/X BEAM", "Data/Y BEAM"), ("SEM/SEM IX", "SEM/SEM IY")])
@pytest.mark.parametrize("spacing", [1, 4])
def test_bruker_points_are_placed_by_their_cell_numbers(tmp_path, cell_names, spacing):
    write_bruker_h5(SCAN, tmp_path / "map.h5", True, cell_names, spacing)
    assert_same_map(read_scan(tmp_path / "map.h5"), SCAN)
    region = replace(SCAN, phase=np.full_like(SCAN.phase, ABSENT))
    region.phase[5:20, 8:] = SCAN.phase[5:20, 8:]
    write_bruker_h5(region, tmp_path / "map.h5", True, cell_names, spacing)
    read = read_scan(tmp_path / "map.h5")
    np.testing.assert_array_equal(read.phase, SCAN.phase[5:20, 8:])
    assert (read.step_x_um, read.step_y_um, read.partial) == (0.25, 0.25, False)


@pytest.mark.parametrize("cell_names", [("Data/X BEAM", "Data/Y BEAM"), ()])
def test_bruker_without_a_step_or_a_space_group_number(tmp_path, cell_names):
    write_bruker_h5(SCAN, tmp_path / "map.h5", cell_names=cell_names)
    with h5py.File(tmp_path / "map.h5", "a") as file:
        header = file["Scan 0/EBSD/Header"]
        header["XSTEP"][()] = header["YSTEP"][()] = 0
        for number, symbol in enumerate(["I m#ovl3m", "F m#ovl3m"], 1):
            del header[f"Phases/{number}/IT"]
            header[f"Phases/{number}/SpaceGroup"] = symbol
    read = read_scan(tmp_path / "map.h5")
    assert_same_map(read, SCAN)
    assert read.phases == SCAN.phases
    with h5py.File(tmp_path / "map.h5", "a") as file:
        file["Scan 0/EBSD/Data/X SAMPLE"][:] = file["Scan 0/EBSD/Data/Y SAMPLE"][:] = 1
    with pytest.raises(Refusal, match="neither the header nor the coordinates give a step"):
        read_scan(tmp_path / "map.h5")


@pytest.mark.parametrize("suffix", [".ctf", ".ang"])
def test_a_header_beyond_the_limit_names_it(tmp_path, suffix):
    first, rest = export_bytes(SCAN, suffix).split(b"\n", 1)
    (tmp_path / f"map{suffix}").write_bytes(first + b"\n" + b"# a remark\n" * 100_000 + rest)
    with pytest.raises(Refusal, match="header is longer than the limit of 1 MiB"):
        read_scan(tmp_path / f"map{suffix}")


@pytest.mark.parametrize("where", ["phasewatch.io.ebsd.ctf.read_rows", "phasewatch.analysis.measure"])
def test_too_little_memory_is_said_plainly(tmp_path, monkeypatch, where):
    monkeypatch.setattr(where, lambda *_: np.empty(1 << 60, np.uint8))
    with pytest.raises(Refusal, match=r"^There is not enough memory .* memory limit"):
        phasewatch.analyze(written(SCAN, tmp_path / "map.ctf"))
