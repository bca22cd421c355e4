import msgspec
import pytest

from phasewatch.errors import Refusal
from phasewatch.samples.grade import Grades, Limit
from phasewatch.sheet.pairs import row_from_pairs, row_pairs, split_pairs
from phasewatch.sheet.row import SampleRow


@pytest.mark.parametrize("heading", ["Martensite %", "Martensite spec", "% martensite", "MARTENSITE min/max"])
@pytest.mark.parametrize(
    "cell", ["25–35 %", "25-35", "25% to 35%", "30 ± 5", "min 25, max 35", "25,0 … 35,0"]
)
def test_a_range_gives_both_limits(read_cells, heading, cell):
    expected = SampleRow(sample="a", min_percent={"martensite": 25}, max_percent={"martensite": 35})
    assert read_cells({heading: cell}) == expected


@pytest.mark.parametrize(
    ("heading", "cell", "pairs"),
    [
        ("% Martensite", "≥25", "martensite_min=25"),
        ("Retained austenite", "5 % max", "austenite_max=5"),
        ("pearlite_max", "<5", "pearlite_max=5"),
        ("Pearlite", "0.2-0.5 %", "pearlite_min=0.2% pearlite_max=0.5%"),
        ("Pearlite", "2 ± 3", "pearlite_min=0 pearlite_max=5"),
        ("Martensite fraction", "0.25-0.35", "martensite_min=25 martensite_max=35"),
        ("Martensite + bainite, upper limit", "30", "bainite+martensite_max=30"),
        ("FerriteMin", "50", "ferrite_min=50"),
        ("Ferrite G min", "8", "ferrite_g_min=8"),
        ("Ferrite grain size (ASTM)", "8-10", "ferrite_g_min=8 ferrite_g_max=10"),
        ("Max. ferrite grain size (mm)", "0.012", "ferrite_grain_um_max=12"),
        ("ferrite_grain_um_min", "0.5", "ferrite_grain_um_min=0.5"),
    ],
)
def test_other_ways_to_write_a_limit(read_cells, heading, cell, pairs):
    row = read_cells({heading: cell})
    assert row_pairs(row) == pairs.split()
    assert row == row_from_pairs(pairs.split(), SampleRow(sample="a"))


def test_min_and_max_under_one_heading(read):
    (row,) = read("Sample;Martensite;;Ferrite;\n;min;max;min;max\na;25;35;60;")
    assert (row.min_percent, row.max_percent) == ({"martensite": 25, "ferrite": 60}, {"martensite": 35})


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        ("Martensite %", "30"),
        ("Martensite spec", "low"),
        ("Martensite spec", "05-Oct"),
        ("Martensitgehalt", "30"),
        ("pearlite_max", "none"),
        ("tempered_max", "150"),
        ("Second phase", "≤ 10"),
        ("M", "25-35"),
        ("Spec", "30 %"),
        ("Ferrite grain size max", "8"),
        ("Grain size", "8 or finer"),
        ("Remarks", "Customer wants max 5 % pearlite"),
        ("", "martensite 25–35"),
        ("decision", "strict"),
        ("constituents", "F+M"),
    ],
)
def test_what_may_be_a_limit_is_a_question_until_it_is_marked_as_a_note(read_cells, heading, cell):
    row = read_cells({"ferrite_min": "50", heading: cell})
    (question,) = row.questions
    assert cell in question
    assert row_pairs(row) == ["ferrite_min=50"]
    marked = read_cells({f"{heading} (note)": cell})
    assert marked == SampleRow(sample="a", notes={f"{heading} (note)".strip(): cell})


def test_the_usual_notes_ask_nothing(read_cells):
    notes = {
        "Hardness max": "220",
        "Rp0.2 min": "340",
        "Elongation (%)": "≥ 20",
        "Mn max": "2",
        "O": "<0.002",
        "hold_min": "5",
        "Specification": "EN 10025-2",
        "Rolled": "2027-03-04",
        "Martensite hardness": "480",
        "Ferrite shape": "polygonal",
        "Remark": "cold rolled 50-60 %",
    }
    assert read_cells(notes) == SampleRow(sample="a", notes=notes)


def test_a_limit_in_a_title_is_a_question(read):
    (row,) = read("Order 17: martensite 25–35 %\nsample,ferrite_min\na,50")
    assert "Order 17" in row.questions[0]
    assert not read("Ferrite and martensite, 2026-2027\nsample,ferrite_min\na,50")[0].questions


def test_limits_on_classes(read_cells):
    limits = {"Tempered martensite min": "15", "fresh_ma_max": "5", "Lower max": "9"}
    row = read_cells({"constituents": "ferrite, tempered:martensite, fresh-MA:martensite", **limits})
    grade = Grades({"a": row}, []).of_sample("a")
    assert grade.limits == (Limit("tempered", "percent", 15, None), Limit("fresh-ma", "percent", None, 5))
    assert ['"lower"' in question for question in grade.questions] == [True]
    assert row_from_pairs(split_pairs(" ".join(row_pairs(row))), SampleRow(sample="a")) == row
    assert msgspec.json.decode(msgspec.json.encode(row), type=SampleRow) == row


def test_typed_values_of_a_grade():
    text = "grade=DP 600 constituents=ferrite,tempered:martensite, fresh:martensite"
    row = row_from_pairs(split_pairs(f"{text} decision=Simple ferrite=50-70"), SampleRow())
    assert (row.grade, row.decision, row.max_percent) == ("DP 600", "simple", {"ferrite": 70})
    assert row.constituents == "ferrite,tempered:martensite, fresh:martensite"
    assert row_from_pairs(["ferrite=≥ 60"], row).max_percent == {}
    for pair in ("decision=strict", "constituents=ferite", "constituents=b:bainite", "martensite=30"):
        with pytest.raises(Refusal, match=pair.partition("=")[0]):
            row_from_pairs([pair], row)


def test_a_row_without_a_name_is_its_grades_and_a_refused_row_keeps_its_grade(read):
    of_grade, refused = read("sample,grade,ferrite_min\n,DP600,50\na,DP600,lots")
    assert of_grade == SampleRow(sample="DP600", grade="DP600", min_percent={"ferrite": 50})
    assert (refused.grade, refused.min_percent, bool(refused.specimen.fault)) == ("DP600", {}, True)
