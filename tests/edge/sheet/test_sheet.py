import msgspec
import pytest

from phasewatch.errors import Refusal
from phasewatch.ms_sigma.load_direction import LoadDirection
from phasewatch.ms_sigma.specimen import Specimen
from phasewatch.sheet import tables
from phasewatch.sheet.by_key import column_key, column_unit, plain_number, row_values
from phasewatch.sheet.pairs import row_from_pairs, row_pairs, split_pairs
from phasewatch.sheet.row import SampleRow, rows_by_sample

ROW = SampleRow(
    sample="Güte 7",
    specimen=Specimen(composition={"C": 0.2, "Mn": 5.125}, anneal_c=1050, anneal_min=30, load_n=2000),
    min_percent={"martensite": 40},
)
CLEAN = "sample,C,Mn,anneal_c,anneal_min,load_n,martensite_min\nGüte 7,0.2,5.125,1050,30,2000,40\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(read, encoding):
    assert read(CLEAN.replace("\n", "\r\n"), encoding) == [ROW]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.upper().replace("GÜTE", "Güte"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace("\n", "\n---,---,---,---,---,---,---\n", 1),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",,\r"),
        "sep=;\nHeats, March;;\n\n" + CLEAN.replace(",", ";").replace(".", ",") + ";;;\n\n",
        "Sample\n" + CLEAN + "# checked\n" + CLEAN.splitlines()[0],
        CLEAN.replace("0.2,5.125,1050,30,2000", '"0,2","5,125",1.050,30,2.000'),
        CLEAN.replace("1050,30,2000", '"1,050",30,"2,000.0"'),
        CLEAN.replace("0.2,5.125,1050,30,2000,40", "2000 ppm,5.125%,1\u202f050 °C,0.5 h,2 kN,40 %"),
        "Sample ID;C (wt.%);%Mn;Annealing temperature [°C];Anneal time (s);Load (kN);Min martensite (%)\n"
        "Güte 7;0,2;5,125;1050;1800;2;40",
        "Specimen,carbon,Mn_wt%,anneal (K),anneal_h,Load N,martensite_min (fraction)\n"
        "Güte 7,0.2,5.125,1323.15,0.5,2000,0.4",
        "```csv\n" + CLEAN.replace("0.2", "０．２") + "Total,0.2,5.125,1050,30,2000,40\n```",
        "sample,C,Mn,anneal_c,anneal time,load,martensite_min\n"
        ",wt%,wt%,°C,h,(kN),%\nGüte 7,0.2,5.125,1050,0.5,2,40",
    ],
)
def test_sheets_as_people_save_them(read, text):
    assert read(text) == [ROW]


def test_every_kind_of_column_survives_json_and_pairs(read):
    (row,) = read(
        "sample,CO,P,Nb,austenite_C,Mn (austenite),austenite_fraction,Grain size (nm),stress_mpa,"
        "Ms^σ measured (°C),ferrite_measured,bainite+martensite_max,pearlite_max,Heat\n"
        "a,1,<0.01,n/a,0.5,8,0.35,400,−100,-12.5,60,45,0.5,=7\n"
    )
    assert row == SampleRow(
        sample="a",
        specimen=Specimen(
            composition={"Co": 1, "P": 0.005},
            austenite_composition={"C": 0.5, "Mn": 8},
            austenite_percent=35,
            grain_um=0.4,
            stress_mpa=-100,
        ),
        ms_sigma_measured_c=-12.5,
        measured_percent={"ferrite": 60},
        max_percent={"bainite+martensite": 45, "pearlite": 0.5},
        notes={"Heat": "=7"},
    )
    assert msgspec.json.decode(msgspec.json.encode(row), type=SampleRow) == row
    assert (
        row_from_pairs(split_pairs(" ".join(row_pairs(row))), SampleRow(sample="a", notes=row.notes)) == row
    )


@pytest.mark.parametrize(
    ("columns", "cells", "cause"),
    [
        ("C", "0.18-0.22", "not a number"),
        ("C", "20", "from 0 to 7"),
        ("C", "inf", "not a number"),
        ("Mn", "<2", "one value"),
        ("C", "0,2", "more cells"),
        ("C,note", "0,2,", "more cells"),
        ("Mn", "#N/A", "cell C2"),
        ("martensite_max", "#BEZUG!", "cell C2"),
        ("grade", "#REF!", "cell C2"),
        ("Martensit-Anteil", "#REF!", "cell C2"),
        ("martensite_max", "≥ 5", "not a number"),
        ("Martensite,martensite_max", "20-30,35", "another cell"),
        ("retained_lattice_a", "0.3615", "from 3.5 to 3.7"),
        ("load_direction", "sideways", "Give an axis"),
        ("stress_mpa", '"1,200"', "1.2 or 1200"),
        ("martensite_min", "0.4", "Write 40"),
        ("ferrite_min,ferrite_max", "50,40", "above"),
    ],
)
def test_a_bad_cell_refuses_its_row_and_no_other(read, columns, cells, cause):
    bad, good = read(f"sample,Si,{columns}\na,1,{cells}\nb,1\n")
    assert bad == SampleRow(sample="a", specimen=Specimen(fault=bad.specimen.fault), notes=bad.notes)
    assert "Row 2" in bad.specimen.fault
    assert cause in bad.specimen.fault
    assert good.specimen == Specimen(composition={"Si": 1})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no row names"),
        ("a,0.2,5\n", "no row names"),
        ("sample,C (at%),Mn\na,1,5", "unit"),
        ("sample,C at%,Mn\na,1,5", "unit"),
        ("sample,C,Mn\n,at%,at%\na,1,5", "unit"),
        ("sample,C,Si\na,0.2,1\nsample,Si,C\nb,1,0.2", "second table"),
        ("sample,C,#REF!\na,1,1", "heading"),
        ("sample,C,carbon\na,1,1", "both give C"),
        ("sample,x,y\nC,0.2,0.1\nMn,5,4\nSi,1,1", "Transpose"),
        ('sample,C,note\na,0.2,"5 inch\nb,0.3,\nc,0.4,\n', "quotation mark"),
    ],
)
def test_refusals_name_the_cause(read, text, cause):
    with pytest.raises(Refusal, match=cause):
        read(text)


def test_limits_on_size(read, monkeypatch):
    monkeypatch.setattr(tables, "MAX_ROWS", 100)
    assert len(read("C\n" + "0.2\n" * 100)) == 100
    with pytest.raises(Refusal, match="limit"):
        read("C\n" + "0.2\n" * 101)
    monkeypatch.setattr(tables, "MAX_FILE_BYTES", 5)
    with pytest.raises(Refusal, match="MB"):
        read("C\n0.2\n")


def test_the_order_of_the_columns_changes_nothing_that_is_stored(read):
    one, other = read("C,Mn,ferrite_min,bainite_min\n1,2,3,4"), read("bainite_min,ferrite_min,Mn,C\n4,3,2,1")
    assert msgspec.json.encode(one) == msgspec.json.encode(other)


def test_typed_values_do_not_hide_a_refused_row(read):
    (row,) = read("sample,C,martensite_max\na,lots,5")
    assert row_from_pairs(["Mn=2"], row) == row


@pytest.mark.parametrize(
    ("heading", "key"),
    [
        ("aneal_c", "anneal_c"),
        ("Cr ladle", "Cr"),
        ("Temp (°C)", "anneal_c"),
    ],
)
def test_a_near_miss_is_a_note_with_advice(read, heading, key):
    (row,) = read(f"C,{heading}\n0.2,70\n")
    assert row.notes == {heading: "70"}
    assert key in row.advice[0]
    assert not row.specimen.warnings


def test_repeated_samples_must_agree(read):
    rows = rows_by_sample(read("sample,C\na,0.2\na,0.2\nb,0.2\nb,0.3\nb,0.2\n,0.1\n"))
    assert list(rows) == ["a", "b"]
    assert rows["a"].specimen.composition == {"C": 0.2}
    assert "several rows" in rows["b"].specimen.fault
    assert not rows_by_sample([rows["a"], *read("sample,C,aneal_c\na,0.2,700")])["a"].specimen.fault


def test_typed_pairs_change_and_clear():
    row = row_from_pairs(split_pairs("c=0,3, Mn = ; anneal_min=2 h"), ROW)
    assert row.specimen == Specimen(composition={"C": 0.3}, anneal_c=1050, anneal_min=120, load_n=2000)
    assert row.min_percent == ROW.min_percent
    for pair, cause in (("aneal_c=700", "Did you mean anneal_c"), ("C", "C=0.2"), ("C=much", "not a number")):
        with pytest.raises(Refusal, match=cause):
            row_from_pairs([pair], ROW)


def test_a_row_stored_by_the_release_still_loads_and_takes_typed_values():
    stored = (
        '{"sample":"a","specimen":{"composition":{"C":0.2},"warnings":["Call it Cr."]},'
        '"min_percent":{"martensite":40.0},"max_percent":{"pearlite":5.0},"notes":{"Heat":"7"}}'
    )
    row = msgspec.json.decode(stored, type=SampleRow)
    assert msgspec.json.encode(row).decode() == stored
    typed = row_from_pairs(["sn=0.01", "grain=8", "pearlite_max=none"], row)
    assert typed.specimen == Specimen(
        composition={"C": 0.2, "Sn": 0.01}, grain_um=8, warnings=("Call it Cr.",)
    )
    assert (typed.min_percent, typed.max_percent) == ({"martensite": 40}, {})


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        ("CE", "0.42"),
        ("CE (IIW)", "0.42"),
        ("ce %", "0.4"),
        ("SN", "12"),
        ("S/N", "12"),
        ("N°", "3"),
        ("W (mm)", "90"),
    ],
)
def test_certificate_columns_are_no_elements(read_cells, heading, cell):
    row = read_cells({"C": "0.2", "Ce": "0.01", "Sn": "0.02", heading: cell})
    specimen = Specimen(composition={"C": 0.2, "Ce": 0.01, "Sn": 0.02})
    assert row == SampleRow(sample="a", specimen=specimen, notes={heading: cell})


@pytest.mark.parametrize(
    "heading", ["Grain size", "Austenite grain size", "Grain size (ASTM)", "ASTM grain size"]
)
def test_a_grain_size_without_a_unit_may_be_an_astm_number(read_cells, heading):
    row = read_cells({heading: "8"})
    assert (row.specimen, row.notes, row.questions) == (Specimen(), {heading: "8"}, ())
    assert "ASTM number" in row.advice[0]


def test_a_grain_size_with_a_unit_is_read(read, read_cells):
    assert read_cells({"Grain size": "8 µm"}).specimen.grain_um == 8
    assert read("sample,Grain size\n,nm\na,800")[0].specimen.grain_um == 0.8


def test_the_columns_of_the_retained_austenite(read_cells):
    row = read_cells(
        {
            "Hold temperature (K)": "673.15",
            "Hold time": "5",
            "retained_C": "1,1",
            "Retained austenite size (nm)": "300",
            "retained_lattice_a": "0.3615 nm",
            "RA (XRD)": "12",
            "Load direction": "Y compression",
        }
    )
    assert row.specimen == Specimen(
        hold_c=400,
        retained_c=1.1,
        retained_um=0.3,
        retained_lattice_a=3.615,
        load_direction=LoadDirection("Y", compression=True),
    )
    assert (row.measured_percent, row.notes) == ({"austenite": 12}, {"Hold time": "5"})
    assert row_from_pairs(split_pairs(" ".join(row_pairs(row))), SampleRow()).specimen == row.specimen


def test_a_first_row_of_text_is_not_taken_for_units(read):
    rows = read("sample,grade,C,remark\na,C,,max\nb,C,0.2,")
    assert [(row.sample, row.grade) for row in rows] == [("a", "C"), ("b", "C")]


def test_values_by_key(read_cells):
    row = read_cells({"grade": "DP 600", "Anneal (K)": "1073.15", "Martensite": "20-30", "heat": "7"})
    assert row_values(row) == {"anneal_c": 800, "grade": "DP 600", "martensite_min": 20, "martensite_max": 30}
    assert [column_key(heading) for heading in ("Anneal (°C)", "carbon", "CE")] == ["anneal_c", "C", None]
    assert [column_unit(key) for key in row_values(row)] == ["°C", "", "%", "%"]
    assert list(map(plain_number, ["1,5", "−3", "0,125", "1,200", "A7"])) == [1.5, -3, 0.125, None, None]
