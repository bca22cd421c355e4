import pytest

from phasewatch.errors import Refusal
from phasewatch_train.data.truth_table import read_truth_table


@pytest.mark.parametrize(
    "text",
    [
        "file,ferrite,martensite\na.ctf,0.5,99.5\n",
        "Point counts\n\nFile name;Ferrite (%);Martensite (%)\na.ctf;0,5;99,5\n;;\nMean;0,5;99,5",
        "martensite_measured\tsample\tferrite_measured\n99.5 %\ta.ctf\t0.5%",
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    (tmp_path / "truth.csv").write_text(text)
    assert read_truth_table(tmp_path / "truth.csv") == {"a.ctf": {"ferrite": 0.5, "martensite": 99.5}}


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        ("a,0.4,0.6", "Give percentages"),
        ("a,9,5,90,5", "more cells than"),
        ("a,40,60\na,30,70", "rows for a that differ"),
        ("a,lots,60", "in the row of a"),
    ],
)
def test_doubtful_tables_are_refused(tmp_path, rows, reason):
    (tmp_path / "truth.csv").write_text(f"file,ferrite,martensite\n{rows}")
    with pytest.raises(Refusal, match=reason):
        read_truth_table(tmp_path / "truth.csv")
