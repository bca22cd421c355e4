import json

import pytest
from click.testing import CliRunner

from phasewatch.cli.main import main
from phasewatch.samples.partners import NOT_READ_YET
from phasewatch.sheet.names import changed_by_spreadsheet
from phasewatch.sheet.read import read_account
from tests.support.daemons import Stepper, export

SHEET = (
    "Line 3\nCoil No.,Anneal (K),Martensite %,aneal_min\nc1,1073.15,25-35,\x1b[31m5\nc2,,30,\nMean,1073,,\n"
)


def run(tmp_path, text, *options):
    (tmp_path / "samples.csv").write_text(text)
    return CliRunner().invoke(main, ["sheet", str(tmp_path / "samples.csv"), *options])


def test_the_account_in_words(tmp_path):
    result = run(tmp_path, SHEET)
    lines = [" ".join(line.split()) for line in result.output.splitlines()]
    assert result.exit_code == 0
    for line in (
        "A Coil No. the sample's name",
        "B Anneal (K) anneal_c, in °C",
        "D aneal_min a note",
        "3 c1: anneal_c=800 martensite_min=25 martensite_max=35",
        r"Notes: aneal_min: \x1b[31m5",
        "Skipped as titles, totals or repeated headings: 1, 5",
    ):
        assert line in lines
    advice, question = (line for line in lines if line.startswith("!"))
    assert "anneal_min" in advice
    assert '"Martensite %" is "30"' in question


def test_a_limit_on_a_name_that_is_no_class_is_marked(tmp_path):
    output = run(tmp_path, "sample,constituents,fresh_max,martensit_max\na,fresh:martensite,5,5").output
    assert ['"martensit"' in line for line in output.splitlines() if "!" in line] == [True]


def test_the_account_as_json_with_a_refused_row(tmp_path):
    result = run(tmp_path, SHEET + "c3,hot", "--json")
    account = json.loads(result.stdout)
    assert result.exit_code == 1
    assert [column["kind"] for column in account["columns"]] == ["name", "value", "limit", "note"]
    assert [row["number"] for row in account["rows"]] == [3, 4, 6]
    assert account["rows"][0]["row"]["max_percent"] == {"martensite": 35}
    assert "cell B6" in account["rows"][2]["row"]["specimen"]["fault"]


def test_rows_and_samples_without_a_partner(tmp_path):
    folder, store = tmp_path / "exports", ("--store", str(tmp_path / "store"))
    for seed, sample in enumerate(("coil-17", "001")):
        export(folder / sample / "a.ctf", seed)
    text = "Coil No.,grade,C\nCoil 17,,0.2\n1,,0.2\n,DP,0.2\n"
    (folder / "samples.csv").write_text(text)
    daemon = Stepper(folder, tmp_path / "store")
    daemon.step()

    *_, rows, samples, remark = run(folder, text, *store).output.splitlines()
    assert (rows, samples) == ("Rows that match no sample: 1", "Samples that have no row: 001")
    assert 'The row "1" may be meant for the sample "001"' in remark
    assert remark.removeprefix("! ") in daemon.contents.journal.filing.problems[-1]

    partners = json.loads(run(folder, text.replace("\n1,", "\n001,") + "c9", *store, "--json").output)[
        "partners"
    ]
    assert partners == {"rows_without_sample": ["c9"], "samples_without_row": [], "remarks": [NOT_READ_YET]}


@pytest.mark.parametrize(
    ("text", "names", "problem"),
    [
        ("Coil No.,C\nc1,0.2", ["c1"], None),
        ("Steel,Specimen #,C\nDP,c1,0.2", ["c1"], None),
        ("grade,ferrite_min\nDP,50", ["DP"], None),
        ("Bund,C\nc1,0.2", [""], "No column gives"),
        ("Bund,grade,C\nc1,DP,0.2", ["DP"], "No column gives"),
        ("sample,C\nc1,0.2\n,0.3", ["c1", ""], "without a name: 3"),
    ],
)
def test_missing_names_are_a_problem(tmp_path, text, names, problem):
    (tmp_path / "samples.csv").write_text(text)
    account = read_account(tmp_path / "samples.csv")
    assert [row.sample for row in account.sample_rows] == names
    assert [problem in each for each in account.problems] == ([True] if problem else [])


@pytest.mark.parametrize(
    ("row_name", "sample_name", "changed"),
    [
        ("1", "001", True),
        ("1,1", "2027/1.10", True),
        ("1.20E+04", "12E3", True),
        ("04-Mar", "3-4", True),
        ("2027-03-04", "4.3", True),
        ("1", "1", False),
        ("1", "10", False),
        ("3-4", "4-3", False),
        ("2027-03-04", "5-3", False),
        ("coil-1", "coil-01", False),
    ],
)
def test_names_that_a_spreadsheet_has_changed(row_name, sample_name, changed):
    assert changed_by_spreadsheet(row_name, sample_name) is changed
