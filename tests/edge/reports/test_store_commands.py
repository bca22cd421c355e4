import html
import json
import re

import pandas as pd
import pytest
from click.testing import CliRunner

from phasewatch.cli.main import main
from phasewatch.samples.contents import read_contents
from phasewatch.store.snapshots import list_snapshots, load_snapshot
from tests.support.labs import AWKWARD_NAMES, sheet_row, striped
from tests.support.stores import add_scan, add_sheet, simulated_store


def run(store, *arguments, status=0):
    result = CliRunner().invoke(
        main, [*map(str, arguments), "--store", str(store.folder)], catch_exceptions=False
    )
    assert result.exit_code == status, result.output
    return result.output


def words(path):
    body = path.read_text().partition("<body>")[2]
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", body)).split())


def test_each_action_moves_the_totals_and_is_undone(lab_store):
    before = {name: sample.totals for name, sample in read_contents(lab_store).samples.items()}
    assert "4 fields; austenite 31.0 ± 4.1" in run(lab_store, "exclude", "map1.ctf", "--reason", "drift")
    assert "coil-9: 3 fields; austenite 70.0" in run(lab_store, "accept", "cut.ctf")
    assert "new: 2 fields; austenite 65.0" in run(lab_store, "assign", "a.ctf", "b.ctf", "new")
    assert "at 50 MPa tension" in run(lab_store, "composition", "coil-9", "C=0.4", "Mn=1", "stress_mpa=50")
    assert "ferrite 2.5" in run(lab_store, "correct", "cut.ctf", "Ferrite", "--point", 3, 4)
    assert "ferrite 5.0" in run(lab_store, "correct", "cut.ctf", "ferrite", "--grain", 39)

    entries = [json.loads(line) for line in run(lab_store, "history", "--json").splitlines()]
    assert [each["action"]["kind"] for each in entries] == [
        "exclude",
        "accept",
        "assign",
        "assign",
        "enter",
        "correct",
        "correct",
    ]
    assert "(undone) Excluded" in run(lab_store, "undo", entries[0]["number"])
    assert "(undone) Excluded coil-17/map1.ctf: drift" in run(lab_store, "history", "coil-17")
    for _ in entries[1:]:
        run(lab_store, "undo")
    assert {name: sample.totals for name, sample in read_contents(lab_store).samples.items()} == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("assign", "a.ctf", "nowhere.ctf", "new"), "no scan nowhere.ctf"),
        (("accept", "etched.tif"), "is an SEM image"),
        (("correct", "a.ctf", "ferrite", "--grain", 40), "grains 0 to 39"),
        (("correct", "a.ctf", "ferrite", "--point", 40, 0), "rows 0 to 39"),
        (("undo",), "nothing to undo"),
        (("history", "coil-71"), "Did you mean coil-17"),
    ],
)
def test_a_bad_action_records_nothing(lab_store, arguments, message):
    assert message in run(lab_store, *arguments, status=1)
    assert read_contents(lab_store).history == []


def test_a_corrected_grain_is_no_longer_doubtful(tmp_path):
    store = simulated_store(tmp_path / "store", {"dp": 1}, shape=(60, 80))
    first, second = (
        line.split() for line in run(store, "doubtful", "map1.ctf", "--count", 2).splitlines()[1:]
    )
    run(store, "correct", "map1.ctf", "bainite", "--point", *first[-2:])
    assert run(store, "doubtful", "map1.ctf").splitlines()[1].split() == second


def test_a_report_says_everything_and_never_changes(lab_store, tmp_path):
    first, again, second = (tmp_path / f"{name}.html" for name in ("first", "again", "second"))
    add_scan(lab_store, striped(90, 6), "coil-17/scratched.ctf")
    add_scan(lab_store, striped(91, 7), "coil-17/stray.ctf")
    run(lab_store, "exclude", "scratched.ctf", "--reason", "a scratch")
    run(lab_store, "assign", "stray.ctf", "coil-9")
    sample = read_contents(lab_store).sample("coil-17")
    assert "Report 1" in run(lab_store, "report", "coil-17", "--out", first)
    for text in (
        *("coil-17 pass", "austenite 30.0 ± 3.9", "26.1 to 33.9 ≥ 20 pass", "5,000 µm²", sample.ms.headline),
        *("statistics as in ASTM E562 and E1245", "Grain angle 5°", sample.model, "Signature"),
        *("Not counted (excluded: a scratch)", "Assigned coil-17/stray.ctf to coil-9"),
        *(field.record.source.sha256 for field in sample.fields),
    ):
        assert text in words(first)
    links = re.findall(r'(?:src|href)="([^"]*)"', first.read_text())
    assert sum(link.startswith("data:image/") for link in links) == 1 + 2 * 6
    assert all(link.startswith("data:") for link in links)
    assert load_snapshot(lab_store, 1)[1]["percent"]["austenite"] == pytest.approx(30)

    run(lab_store, "undo")
    run(lab_store, "report", "coil-17", "--out", second)
    run(lab_store, "report", "--number", 1, "--out", again)
    assert again.read_bytes() == first.read_bytes()
    assert all(text in words(second) for text in ("Report 2", "From 6 fields", "Outlying in"))
    assert len(run(lab_store, "report", "--list").splitlines()) == 2
    assert "is on coil-17" in run(lab_store, "report", "coil-9", "--number", 1, "--out", again, status=1)


def test_a_report_that_cannot_be_written_takes_no_number(lab_store, tmp_path):
    (tmp_path / "file").touch()
    assert "cannot be written" in run(
        lab_store, "report", "coil-17", "--out", tmp_path / "file/r.html", status=1
    )
    assert list_snapshots(lab_store) == []


def test_a_report_on_images_alone(lab_store, tmp_path):
    run(lab_store, "assign", "etched.tif", "pictures")
    run(lab_store, "report", "pictures", "--out", tmp_path / "r.html")
    assert all(text in words(tmp_path / "r.html") for text in ("no fractions", "SEM images 1 of 1"))


def test_the_tables(lab_store, tmp_path):
    def table(*arguments):
        run(lab_store, "export", *arguments, "--out", tmp_path / "t.csv")
        return pd.read_csv(tmp_path / "t.csv")

    row = table().set_index("sample").loc["coil-17"]
    assert (row.fields, row.austenite_percent, row.austenite_ci95, row.verdict) == (5, 30, 3.926, "pass")
    fields = table("--table", "fields", "coil-9")
    assert (fields.austenite_percent.tolist(), fields.counted.tolist()) == ([60, 70, 80], [True, True, False])
    run(lab_store, "correct", "a.ctf", "bainite", "--grain", 0)
    grains = table("--table", "grains", "coil-9").query("file == 'coil-9/a.ctf'")
    assert grains.groupby("constituent").area_um2.sum().to_dict() == {
        "austenite": 575,
        "bainite": 25,
        "other": 400,
    }
    assert grains.corrected.sum() == 1


def test_export_never_replaces_the_sample_sheet(lab_store, tmp_path):
    sheet = tmp_path / "samples.csv"
    sheet.write_text("sample,C\nother,0.1\n")
    add_sheet(lab_store, [sheet_row("other", "C=0.1")], str(sheet.resolve()))
    assert "sample sheet" in run(lab_store, "export", "--out", sheet, status=1)
    assert sheet.read_text() == "sample,C\nother,0.1\n"


@pytest.mark.parametrize("name", AWKWARD_NAMES)
def test_users_text_stays_text(lab_store, tmp_path, name):
    out = tmp_path / "deep/out"
    run(lab_store, "assign", "a.ctf", name)
    run(lab_store, "exclude", "a.ctf", "--reason", name)
    run(lab_store, "report", name, "--out", out / "r.html")
    run(lab_store, "export", name, "--out", out / "t.csv")
    page = (out / "r.html").read_text()
    assert f"<h1>{html.escape(name)}</h1>" in page
    assert "<script" not in page
    assert pd.read_csv(out / "t.csv")["sample"].tolist() == ["'=1+1" if name == "=1+1" else name]
    assert sorted(path.name for path in out.parent.rglob("*")) == ["out", "r.html", "t.csv"]
    assert not [path for path in tmp_path.rglob("*") if path.name in ("x", "x]", "<script>", "=1+1")]
