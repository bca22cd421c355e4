from pathlib import PurePath

import pytest

from phasewatch.samples.naming import Namer, sheet_name_for
from phasewatch.store.records import Place

SHEET = ["coil-1", "coil-17", "coil-17-edge", "DP 600", "a", "A", "2025/b"]


@pytest.mark.parametrize(
    ("path", "sample"),
    [
        ("map.ctf", "unassigned"),
        ("2026/march/b/map.ctf", "2026/march/b"),
        ("2025/b/map.ctf", "2025/b"),
        ("2026/coil-17/etched/map.ctf", "coil-17"),
        ("coil-1/coil-17/map.ctf", "coil-17"),
        ("coil-1/coil-17_map.ctf", "coil-1"),
        ("x/coil-17_3.ctf", "coil-17"),
        ("x/coil-17-edge 3.ctf", "coil-17-edge"),
        ("x/coil-18_3.ctf", "x"),
        ("COIL_1.ctf", "coil-1"),
        ("dp_600 (2).ang", "DP 600"),
        ("A/map.ctf", "A"),
        ("a/map.ctf", "a"),
        ("area1.ctf", "unassigned"),
        ("coil-1/H204_f1.ctf", "H204"),
        ("lab/smith/run4/map.ctf", "run4"),
    ],
)
def test_pattern_then_sheet_then_folder(path, sample):
    namer = Namer(SHEET, [r"^(?P<sample>H\d+)_", r"^lab/[^/]+/(?P<sample>[^/]+)/"])
    assert namer.claim(Place("/exports", path)).sample == sample


def test_the_watched_folder_itself_may_be_named_in_the_sheet():
    assert Namer(SHEET).claim(Place("/data/coil-17", "map.ctf")).sample == "coil-17"
    assert sheet_name_for(PurePath("/data/coil-17/map.ctf"), SHEET) == "coil-17"
    assert sheet_name_for(PurePath("/data/coil-170.ctf"), SHEET) is None
