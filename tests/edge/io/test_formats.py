"""What holds for every format: the same map comes back, and never as complete before it is."""

from dataclasses import replace

import numpy as np
import pytest

from phasewatch.errors import NotAScan, Refusal, Unfinished
from phasewatch.io.discovery import companions, is_scan, main_file
from phasewatch.io.ebsd.ebsd_map import ABSENT
from phasewatch.io.read import read_scan
from tests.support.maps import IRON, assert_same_map, assert_valid, patchwork
from tests.support.vendor_files import WRITERS, written

SCAN = patchwork(21, 30, grain=4)
STATING_SIZE = [name for name in WRITERS if not name.endswith(".txt")]


@pytest.mark.parametrize("name", WRITERS)
def test_a_map_comes_back_whole(tmp_path, name):
    read = read_scan(written(SCAN, tmp_path / name))
    assert_valid(read)
    assert_same_map(read, SCAN)
    assert (read.points, read.partial) == (630, False)
    assert read.stated_points == (630 if name in STATING_SIZE else None)
    assert bool(read.warnings) == (name not in STATING_SIZE)


@pytest.mark.parametrize(
    "name", ["map.ctf", "map.ang", "map.osc", "old.osc", "edax.oh5", "apex.edaxh5", "grains.txt"]
)
@pytest.mark.parametrize("rows", [2, 20, 21])
def test_hexagonal_maps(tmp_path, name, rows):
    scan = patchwork(rows, 30, hexagonal=True)
    read = read_scan(written(scan, tmp_path / name))
    assert_same_map(read, scan)
    assert (read.points, read.partial) == (scan.points, False)


@pytest.mark.parametrize("name", WRITERS)
def test_a_single_phase(tmp_path, name):
    scan = replace(SCAN, phase=np.minimum(SCAN.phase, 1), phases=IRON[:1])
    assert_same_map(read_scan(written(scan, tmp_path / name)), scan)


@pytest.mark.parametrize("name", WRITERS)
def test_a_map_with_no_indexed_point(tmp_path, name):
    read = read_scan(written(replace(SCAN, phase=SCAN.phase * 0), tmp_path / name))
    assert (read.points, read.indexed_points, read.partial) == (630, 0, False)


@pytest.mark.parametrize("name", ["map.ctf", "map.cpr", "map.h5oina", "bruker.h5"])
def test_an_irregular_area_is_complete(tmp_path, name):
    row, column = np.indices(SCAN.phase.shape)
    outside = np.hypot((row - 10) / 10.4, (column - 14.5) / 15) > 1
    scan = replace(SCAN, phase=np.where(outside, np.uint8(ABSENT), SCAN.phase))
    read = read_scan(written(scan, tmp_path / name))
    assert_same_map(read, scan)
    assert not read.partial


@pytest.mark.parametrize("name", ["map.ctf", "map.ang", "map.cpr", "map.h5oina", "map.osc", "edax.oh5"])
def test_a_scan_that_was_stopped_is_partial(tmp_path, name):
    phase = SCAN.phase.copy()
    phase.ravel()[400:] = ABSENT
    read = read_scan(written(replace(SCAN, phase=phase), tmp_path / name))
    assert (read.partial, read.stated_points) == (True, 630)
    assert read.warnings == ("the scan is incomplete: it has 400 of 630 (63 %) points",)


@pytest.mark.parametrize("name", STATING_SIZE)
@pytest.mark.parametrize("preallocated", [False, True])
def test_a_copy_in_progress_is_never_complete_early(tmp_path, name, preallocated):
    path = written(SCAN, tmp_path / name)
    content = path.read_bytes()
    for length in [0, 3, *range(20, len(content) - 40, len(content) // 97)]:
        path.write_bytes(content[:length].ljust(len(content) * preallocated, b"\0"))
        try:
            read = read_scan(path)
        except Unfinished:
            continue
        except NotAScan:
            assert path.suffix == ".h5"
            continue
        if not read.partial:  # Only data that is not read may be missing.
            assert_same_map(read, SCAN)
            assert [phase.name for phase in read.phases] == [phase.name for phase in IRON]


@pytest.mark.parametrize("name", WRITERS)
def test_garbage_is_refused(tmp_path, name):
    written(SCAN, tmp_path / name)
    (tmp_path / name).write_bytes(np.random.default_rng(0).bytes(20_000))
    with pytest.raises(Refusal):
        read_scan(tmp_path / name)


@pytest.mark.parametrize("name", STATING_SIZE)
def test_an_undeclared_phase_is_refused(tmp_path, name):
    phase = SCAN.phase.copy()
    phase[3, 3] = 7
    with pytest.raises(Refusal, match=r"phase [67], which the header does not declare \(it declares 1, 2\)"):
        read_scan(written(replace(SCAN, phase=phase), tmp_path / name))


@pytest.mark.parametrize("name", WRITERS)
def test_a_map_beyond_the_limit_is_refused(tmp_path, name, monkeypatch):
    path = written(SCAN, tmp_path / name)
    monkeypatch.setattr("phasewatch.io.ebsd.points.MAX_POINTS", 600)
    with pytest.raises(Refusal, match="limit of 600 points"):
        read_scan(path)


def test_what_is_not_a_scan(tmp_path):
    (tmp_path / "notes.txt").write_text("Etched for 10 s in nital.\n")
    with pytest.raises(NotAScan):
        read_scan(tmp_path / "notes.txt")
    with pytest.raises(Refusal, match="No such file"):
        read_scan(tmp_path / "gone.ctf")
    names = ["a.CTF", "a b.h5oina", "a.tif", ".a.ctf", "~$a.txt", "a.ctf.part", "samples.csv"]
    assert [is_scan(tmp_path / name) for name in names] == [True] * 3 + [False] * 4


def test_the_halves_of_a_pair_find_each_other_in_any_case(tmp_path):
    crc = written(SCAN, tmp_path / "map.cpr").rename(tmp_path / "Map [ä].Crc")
    assert (main_file(crc), companions(crc)) == (crc, [])
    with pytest.raises(Unfinished, match=r"\.cpr file of the same name is missing"):
        read_scan(crc)
    cpr = (tmp_path / "map.cpr").rename(tmp_path / "MAP [Ä].cPr")
    assert (main_file(crc), companions(cpr)) == (cpr, [crc])
    assert_same_map(read_scan(cpr), SCAN)
