"""The numbers, names and symmetry codes by which files state their phases."""

import re
import shlex
import struct
from dataclasses import replace

import h5py
import numpy as np
import pytest

from phasewatch.errors import Refusal
from phasewatch.io.ebsd.iron import how_to_map, role_of
from phasewatch.io.ebsd.symmetry import declared_phase
from phasewatch.io.read import read_scan
from phasewatch.simulator.exports import export_bytes
from tests.support.maps import IRON, assert_same_map, patchwork
from tests.support.vendor_files import channel_table_text, edax_records, osc_bytes, write_edax_h5, written

SCAN = patchwork(24, 30, grain=4)
WHOLE = patchwork(24, 30, grain=4, unindexed=0)


def ang_with(records, path, more_header=""):
    header = [line for line in export_bytes(SCAN, ".ang").decode().splitlines() if line.startswith("#")]
    np.savetxt(path, records, "%.5f", header="\n".join([*header, "#" + more_header]), comments="")
    return path


def roles(scan):
    return [role_of(phase, {}) for phase in scan.phases]


@pytest.mark.parametrize("unindexed_as", [-1, 0, 255])
def test_rows_that_count_phases_from_0(tmp_path, unindexed_as):
    records = edax_records(SCAN)
    records[:, 7] = np.where(records[:, 7] == 0, unindexed_as, records[:, 7] - 1)
    write_edax_h5(SCAN, tmp_path / "map.oh5", records)
    for path in (ang_with(records, tmp_path / "map.ang"), tmp_path / "map.oh5"):
        assert_same_map(read_scan(path), SCAN)


def test_emsphinx_hdf5_counts_from_0_and_has_no_positions(tmp_path):
    records = edax_records(WHOLE)
    records[:, 7] -= 1
    write_edax_h5(WHOLE, tmp_path / "map.h5", records)
    with h5py.File(tmp_path / "map.h5", "a") as file:
        file["Manufacturer"] = "EMSphInx"
        for name in ("X Position", "Y Position", "CI"):
            del file[f"Scan 1/EBSD/Data/{name}"]
    assert_same_map(read_scan(tmp_path / "map.h5"), WHOLE)


def test_grains_of_phase_0_under_oims_own_header_are_ambiguous(tmp_path):
    records, reflectors = edax_records(WHOLE), " hklFamilies 1 1 0 1 0.0 1"
    records[:, 7] %= 2
    with pytest.raises(Refusal, match="seem to count phases from 0"):
        read_scan(ang_with(records, tmp_path / "map.ang", reflectors))
    records[records[:, 7] == 0, 6] = -1
    read = read_scan(ang_with(records, tmp_path / "map.ang", reflectors))
    np.testing.assert_array_equal(read.phase, WHOLE.phase % 2)


def test_a_ctf_that_counts_from_0(tmp_path):
    def counted_from_0(scan):
        text = re.sub(
            rb"(?m)^([12])\t", lambda found: b"%d\t" % (int(found[1]) - 1), export_bytes(scan, ".ctf")
        )
        (tmp_path / "map.ctf").write_bytes(text)
        return read_scan(tmp_path / "map.ctf")

    with pytest.raises(Refusal, match="seem to count phases from 0"):
        counted_from_0(SCAN)
    ferrite = replace(SCAN, phase=SCAN.phase.clip(0, 1), phases=IRON[:1])
    assert_same_map(counted_from_0(ferrite), ferrite)


def test_a_table_whose_only_phase_is_0(tmp_path):
    text = channel_table_text(replace(WHOLE, phase=np.ones_like(WHOLE.phase)), named=False)
    (tmp_path / "table.txt").write_text(re.sub(r"(?m)^(\d+)\t1\t", r"\1\t0\t", text))
    assert read_scan(tmp_path / "table.txt").indexed_points == WHOLE.points


def test_edax_point_group_codes(tmp_path):
    (tmp_path / "map.ang").write_bytes(re.sub(rb"(Symmetry +)43", rb"\g<1>131", export_bytes(SCAN, ".ang")))
    old, new = (bytes(8) + struct.pack("<I", code) for code in (43, 131))
    (tmp_path / "map.osc").write_bytes(osc_bytes(SCAN).replace(old, new))
    for name in ("map.ang", "map.osc"):
        assert [phase.laue for phase in read_scan(tmp_path / name).phases] == ["m-3m", "m-3m"]
    expected = {
        100: "-1",
        104: "2/m",
        107: "mmm",
        114: "4/mmm",
        119: "-3m",
        126: "6/mmm",
        128: "m-3",
        129: "m-3m",
    }
    assert {code: declared_phase("", str(code), [], edax=True).laue for code in expected} == expected


@pytest.mark.parametrize(
    ("symbol", "laue", "group"),
    [
        ("I m#ovl3m", "m-3m", 229),
        ("Fd-3m", "m-3m", None),
        ("P 6#sub3/mmc", "6/mmm", None),
        ("P nma", "mmm", None),
    ],
)
def test_a_space_group_that_has_only_its_symbol(symbol, laue, group):
    phase = declared_phase("", symbol, [])
    assert (phase.laue, phase.space_group) == (laue, group)


@pytest.mark.parametrize("side", [None, 1, 10, 0])
def test_a_missing_or_made_up_lattice(tmp_path, side):
    with h5py.File(written(SCAN, tmp_path / "map.h5oina"), "a") as file:
        del file["1/EBSD/Header/Phases/2/Lattice Dimensions"]
        if side is not None:
            file["1/EBSD/Header/Phases/2/Lattice Dimensions"] = [side] * 3
    assert roles(read_scan(tmp_path / "map.h5oina")) == ["bcc", "fcc"]


def test_a_phase_group_without_a_number_is_named(tmp_path):
    with h5py.File(written(SCAN, tmp_path / "map.h5oina"), "a") as file:
        file["1/EBSD/Header/Phases"].move("2", "Phase 2")
    with pytest.raises(Refusal, match="a phase group named 'Phase 2'"):
        read_scan(tmp_path / "map.h5oina")


@pytest.mark.parametrize("encoding", ["gbk", "shift_jis", "cp1251"])
def test_names_in_another_encoding_stay_apart_and_the_hint_maps_them(tmp_path, encoding):
    content = export_bytes(SCAN, ".ctf").replace(b"Iron bcc", "Феррит".encode(encoding))
    (tmp_path / "map.ctf").write_bytes(content.replace(b"Iron fcc", "Аустенит".encode(encoding)))
    phases = read_scan(tmp_path / "map.ctf").phases
    assert [role_of(phase, {}) for phase in phases] == [None, None]
    pasted = [shlex.split(re.search("--phase (.*) to the", how_to_map(phase))[1])[0] for phase in phases]
    chosen = dict(option.rsplit("=", 1) for option in pasted)
    assert [role_of(phase, chosen) for phase in phases] == ["bcc", "fcc"]


@pytest.mark.parametrize(("name", "expected"), [("", ["Phase 1", "Phase 2"]), ("??", ["??", "?? (phase 2)"])])
def test_each_phase_gets_a_name_of_its_own(tmp_path, name, expected):
    scan = replace(SCAN, phases=tuple(replace(phase, name=name) for phase in IRON))
    assert [phase.name for phase in read_scan(written(scan, tmp_path / "map.ang")).phases] == expected
