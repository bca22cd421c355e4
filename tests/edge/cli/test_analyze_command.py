import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tifffile
from click.testing import CliRunner
from PIL import Image

from phasewatch.cli.analyze_inputs import output_stems
from phasewatch.cli.main import main
from phasewatch.simulator.exports import write_scan
from tests.support.commands import json_lines
from tests.support.labs import micrograph, striped
from tests.support.stores import other_labeler


def analyze(*arguments):
    result = CliRunner().invoke(main, ["analyze", *map(str, arguments)], catch_exceptions=False)
    records = json_lines(result.stdout) if "--json" in arguments else None
    return result, records


@pytest.fixture
def exports(tmp_path):
    folder = tmp_path / "exports"
    for name, percent in (("a/map.ctf", 30), ("a/map.ang", 40), ("b/map.ctf", 50), ("b/pair.cpr", 60)):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_scan(striped(percent, percent), folder / name)
    Image.fromarray(micrograph().pixels).save(folder / "b/etched.png")
    (folder / "b/etched.txt").write_text("$CM_MAG 500\n")
    (folder / "notes.txt").write_text("polished on Monday\n")
    return folder


def test_a_folder_gives_each_scan_once(exports):
    result, records = analyze(exports, "--json")
    found = {
        str(Path(each["file"]).relative_to(exports)): each.get("percent", {}).get("austenite")
        for each in records
    }
    assert found == {
        "a/map.ang": 40,
        "a/map.ctf": 30,
        "b/etched.png": None,
        "b/map.ctf": 50,
        "b/pair.cpr": 60,
    }
    assert (result.exit_code, len(records)) == (0, 5)
    assert len(analyze(*(exports / "b").iterdir(), "--json")[1]) == 3
    assert analyze(exports / "b/pair.crc", "--json")[1][0]["percent"]["austenite"] == 60


def test_it_goes_on_after_bad_files_and_exits_with_1(exports, tmp_path):
    (tmp_path / "empty").mkdir()
    bad = [
        tmp_path / "missing.ctf",
        exports / "notes.txt",
        tmp_path / "empty",
        tmp_path / ("x" * 300 + ".ctf"),
    ]
    result, records = analyze(*bad, exports / "a/map.ctf", "--json")
    assert [each["state"] for each in records] == ["refused"] * 4 + ["complete"]
    assert all(each["reason"] for each in records[:4])
    assert result.exit_code == 1


def test_the_table(exports):
    (exports / "[b]bad.ctf").write_text("nothing\n")
    result, _ = analyze(exports)
    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert "a/map.ctf 100.0 40 · · · · 30.0 70.0 ·" in lines
    assert "other: Nickel 70.0" in lines
    assert lines[0].startswith("[b]bad.ctf: refused.")


def test_outputs(exports):
    out = exports / "out"
    _, records = analyze(exports, "--out", out, "--json")
    written = [path for each in records for path in each["outputs"]]
    assert sorted(written) == sorted(map(str, out.iterdir()))
    labels, grains = next(each["outputs"][-2:] for each in records if each["file"].endswith("b/map.ctf"))
    assert np.array_equal(tifffile.imread(labels), np.tile(np.repeat([4, 5], 50), (40, 1)))
    with tifffile.TiffFile(labels) as tiff:
        assert tiff.pages[0].get_resolution() == pytest.approx((20_000, 20_000))
    table = pd.read_csv(grains)
    assert table.groupby("constituent").area_um2.sum().to_dict() == {"austenite": 500, "other": 500}
    assert len(analyze(exports, "--json")[1]) == len(records)


def test_output_names_never_collide():
    names = ["x/map.ctf", "x/MAP.ctf", "y/x/map.ctf", "x-map.ctf-2.ang", "x/" + "é" * 120 + ".ctf", "one.ctf"]
    stems = output_stems([Path(name) for name in names])
    assert len({stem.casefold() for stem in stems.values()}) == len(names)
    assert max(len(stem.encode()) for stem in stems.values()) <= 200
    assert stems[Path("one.ctf")] == "one"


def test_settings_and_model(exports, tmp_path):
    scan, config = exports / "a/map.ctf", tmp_path / "settings.toml"
    config.write_text('[analysis]\ngrain_angle_deg = 15\n[analysis.phases]\nNickel = "fcc"\n')
    assert analyze(scan, "--json", "--phase", "Nickel=FCC")[1][0]["percent"]["austenite"] == 100
    assert analyze(scan, "--json", "--config", config)[1][0]["percent"]["austenite"] == 100
    assert (
        analyze(scan, "--json", "--config", config, "--phase", "Nickel=other")[1][0]["percent"]["other"] == 70
    )
    grains = [analyze(scan, "--json", "--grain-angle", angle)[1][0]["grains_min10"] for angle in (2, 20)]
    assert grains[0] > grains[1]
    model = other_labeler(tmp_path / "model")
    assert analyze(scan, "--json", "--model", model.folder)[1][0]["model"] == model.id
    for wrong in (("--phase", "Nickel"), ("--grain-angle", "nan"), ("--grain-angle", "90")):
        assert wrong[0] in analyze(scan, *wrong)[0].stderr


def test_the_sheet_gives_scale_and_ms(exports, tmp_path):
    (tmp_path / "sheet.csv").write_text("sample,C,Mn,stress_mpa,um_per_px\nb,0.2,1.5,300,0.05\n")
    files = exports / "b/etched.png", exports / "a/map.ctf"
    _, (picture, unmatched) = analyze(*files, "--samples", tmp_path / "sheet.csv", "--json")
    assert (picture["sample"], picture["um_per_px"], picture["ms"]["stress_mpa"]) == ("b", 0.05, 300)
    assert picture["ms"]["ms_c"] < picture["ms_sigma_c"] < 500
    assert "No name in the sample sheet" in unmatched["warnings"][-1]


def test_a_bare_run_imports_no_heavy_library(exports):
    code = "import sys, phasewatch.cli.main as m;"
    code += "m.main(sys.argv[1:], standalone_mode=False); print(*sys.modules)"
    command = [sys.executable, "-c", code, "analyze", exports / "a/map.ctf", "--json"]
    line, modules = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    assert json.loads(line)["points"] == 4000
    assert not {"pandas", "matplotlib", "h5py", "zarr", "jinja2", "textual", "PIL", "torch"} & set(
        modules.split()
    )
