import json

import pytest
from click.testing import CliRunner

from phasewatch.cli.main import main

SHEET = "sample;C;Mn;Si;Al;anneal_c;load_n;diameter_mm\n"
SHEET += "a;0,2;5;1,6;;900;2000;5\nb;0,2;5;1,6;;900\nc;0,2;5;0;4;700\n"


def run(tmp_path, text, *options):
    (tmp_path / "s.csv").write_text(text)
    return CliRunner().invoke(main, ["ms", str(tmp_path / "s.csv"), *options])


def test_a_json_line_per_row(tmp_path):
    result = run(tmp_path, SHEET, "--json")
    loaded, unloaded, declined = map(json.loads, result.stdout.splitlines())
    assert result.exit_code == 0
    assert (loaded["ms_sigma_c"], loaded["stress_mpa"]) == (pytest.approx(287, abs=5), -101.86)
    assert loaded["interval_c"][0] < loaded["ms_sigma_c"] < loaded["interval_c"][1]
    assert (loaded["ms_sigma_kind"], unloaded["ms_sigma_kind"]) == ("anneal", "retained")
    assert unloaded["ms_c"] == loaded["ms_c"]
    assert unloaded["ms_sigma_c"] == loaded["retained_austenite"]["ms_sigma_c"] < 100
    assert (declined["sample"], declined["ms_c"]) == ("c", None)
    assert "Al is 4" in declined["warnings"][0]


def test_text_gives_the_stress_and_the_caveat(tmp_path):
    text = run(tmp_path, SHEET).stdout
    assert "at 102 MPa compression" in text
    assert "not against measured Ms^σ" in text


def test_a_bad_row_fails_the_command_after_the_others_are_printed(tmp_path):
    result = run(tmp_path, SHEET + "d;lots\n", "--json")
    assert (result.exit_code, len(result.stdout.splitlines())) == (1, 4)
    assert 'Row 5 of the sample sheet is not used: C is "lots"' in result.stderr


def test_the_baseline_needs_a_database(tmp_path):
    result = run(tmp_path, SHEET, "--method", "olson-cohen")
    assert result.exit_code == 2
    assert "--database" in result.stderr


GRADES = """sample,C,Mn,Si,Al,Cr,Ni,B,anneal_c,hold_c,yield_mpa,stress_mpa
TRIP780 Si,0.2,1.6,1.5,0.04,,,,790,400,480
TRIP780 Al,0.218,1.54,0.27,1.75,,,,840,440,480
QP980,0.2,2.2,1.5,0.04,,,,820,400,700
DP600,0.09,1.4,0.25,0.03,0.45,,,790,,380
22MnB5,0.22,1.25,0.25,0.04,0.2,,0.003,930,,1100
7Mn-2Al,0.2,7,0.3,2,,,,720,,800,-100
301,0.1,1.2,0.5,,17,7
304,0.05,1.5,0.4,,18.2,8.2
"""


def records_of(tmp_path, text):
    return {
        each["sample"]: each for each in map(json.loads, run(tmp_path, text, "--json").stdout.splitlines())
    }


def test_common_grades(tmp_path):
    found = records_of(tmp_path, GRADES)
    for name in ("TRIP780 Si", "TRIP780 Al", "QP980"):
        assert -40 < found[name]["ms_sigma_c"] < 60
        assert found[name]["ms_sigma_kind"] == "retained"
        assert found[name]["interval_c"] == found[name]["retained_austenite"]["interval_c"]
    for name in ("DP600", "22MnB5"):
        assert 250 < found[name]["ms_c"] < 420
        assert (found[name]["ms_sigma_c"], found[name]["retained_austenite"]) == (None, None)
        assert "retained_lattice_a" in found[name]["warnings"][-1]
    both = found["7Mn-2Al"]
    assert both["ms_sigma_kind"] == "anneal"
    assert both["ms_sigma_c"] == pytest.approx(both["ms_c"] + 7.9, abs=0.11)
    assert both["retained_austenite"]["carbon"] == pytest.approx(
        both["austenite_composition"]["C"], abs=0.001
    )
    assert found["301"]["md30_c"] > found["304"]["md30_c"] > 0
    assert found["301"]["ms_sigma_c"] is found["304"]["ms_sigma_c"] is None


def test_the_text_names_each_figure_and_calls_the_new_one_indicative(tmp_path):
    lines = [line.strip() for line in run(tmp_path, GRADES).stdout.splitlines()]
    figures = [line for line in lines if line.startswith(("Retained-austenite Ms^σ", "Ms^σ"))]
    assert sum(line.startswith("Retained-austenite Ms^σ (indicative)") for line in figures) == 4
    assert sum(line.startswith("Ms^σ of the austenite at the anneal") for line in figures) == 1
    assert len(figures) == 5


def test_measured_values_shift_the_others_of_their_grade_and_kind(tmp_path):
    sheet = "sample,grade,C,Mn,Si,hold_c,stress_mpa,ms_sigma_measured_c\n" + "".join(
        f"{name},{grade},0.2,1.6,1.5,400,{stress},{measured}\n"
        for name, grade, stress, measured in [
            ("a", "TRIP 780", "", 18.4),
            ("b", "trip-780", "", 28.4),
            ("loaded", "TRIP 780", -100, 390),
            ("other", "TRIP 780", "", ""),
            ("foreign", "QP", "", ""),
        ]
    )
    found = records_of(tmp_path, sheet)
    assert [found[name]["ms_sigma_c"] for name in ("a", "b", "other", "foreign")] == [18.4, 28.4, 23.4, 8.4]
    assert found["a"]["retained_austenite"]["estimate_c"] == 8.4
    shift = found["other"]["retained_austenite"]["grade_shift"]
    assert shift == {"shift_k": 15, "samples": 2, "leave_one_out_error_k": 10}
    assert found["loaded"]["retained_austenite"]["ms_sigma_c"] == 23.4
    assert "(measured) 18.4 °C; indicative estimate 8 °C" in run(tmp_path, sheet).stdout


def test_escape_sequences_in_cells_are_printed_as_text(tmp_path):
    sheet = "sample,C,Mn,Grain size\x1b[2J,load_direction\n"
    sheet += "a\x1b]0;title\x07\x9b31m,0.2,5,8\nb,\x1b[31m,5\nc,0.2,5,,\x1b[5m\n"
    (tmp_path / "s.csv").write_text(sheet, encoding="utf-8")
    result = CliRunner().invoke(main, ["ms", str(tmp_path / "s.csv")], color=True)
    assert "title" in result.stdout
    assert not {"\x1b", "\x07", "\x9b"} & set(result.output)
