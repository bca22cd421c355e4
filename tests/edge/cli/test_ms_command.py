import json

import pytest
from click.testing import CliRunner

from phasewatch.cli.main import main

SHEET = "sample;C;Mn;Si;Al;anneal_c;load_n;diameter_mm\n"
SHEET += "a;0,2;5;1,6;;900;2000;5\nb;0,2;5;1,6;;900\nc;0,2;5;0;3;700\n"


def run(tmp_path, text, *options):
    (tmp_path / "s.csv").write_text(text)
    return CliRunner().invoke(main, ["ms", str(tmp_path / "s.csv"), *options])


def test_a_json_line_per_row(tmp_path):
    result = run(tmp_path, SHEET, "--json")
    loaded, unloaded, declined = map(json.loads, result.stdout.splitlines())
    assert result.exit_code == 0
    assert (loaded["ms_sigma_c"], loaded["stress_mpa"]) == (pytest.approx(287, abs=5), -101.86)
    assert loaded["interval_c"][0] < loaded["ms_sigma_c"] < loaded["interval_c"][1]
    assert (unloaded["ms_c"], unloaded["ms_sigma_c"], unloaded["method"]) == (
        loaded["ms_c"],
        None,
        "physical",
    )
    assert (declined["sample"], declined["ms_c"]) == ("c", None)
    assert "Al is 3" in declined["warnings"][0]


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
