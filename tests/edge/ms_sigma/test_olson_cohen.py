import numpy as np
import pytest

from phasewatch.errors import Refusal
from phasewatch.ms_sigma.olson_cohen import OlsonCohen, friction_j_per_mol, lattice, mole_fractions
from phasewatch.ms_sigma.specimen import Specimen

STEEL = {"C": 0.2, "Mn": 5, "Si": 1.6}


def database(folder, bcc_energy):
    """Ideal solutions whose end members all differ by one expression."""
    lines = [f"ELEMENT {element} BLANK 1 0 0 !" for element in ("VA", "FE", "C", "MN", "SI")]
    for phase, energy in (("BCC_A2", bcc_energy), ("FCC_A1", "0")):
        lines += [f"PHASE {phase} % 2 1 1 !", f"CONSTITUENT {phase} :FE,MN,SI:C,VA: !"]
        for metal in ("FE", "MN", "SI"):
            lines += [f"PARAMETER G({phase},{metal}:{gap};0) 1 {energy}; 6000 N !" for gap in ("C", "VA")]
    (folder / "a.tdb").write_text("\n".join(lines))
    return folder / "a.tdb"


def test_worked_terms():
    x = mole_fractions(STEEL)
    assert (x["C"], x["Mn"], x["Si"]) == pytest.approx((0.009082, 0.049637, 0.031071), abs=2e-6)
    assert friction_j_per_mol(x) == pytest.approx((1154.4, 4454.5), abs=0.1)
    assert lattice(STEEL) == pytest.approx((6.849, 0.03534), rel=2e-4)


def test_worked_values_with_the_open_database(real_data):
    model = OlsonCohen(real_data / "ms/mc_fe_v2.059.pycalphad.tdb")
    driving_force = model.driving_force_j_per_mol(mole_fractions(STEEL), np.array([300.0, 400, 500, 600]))
    assert driving_force == pytest.approx([-3843, -3054, -2281, -1550], abs=1)
    assert [model.start_c(STEEL, stress) for stress in (0, 101.86, -101.86)] == pytest.approx(
        [277.4, 285.6, 282.2], abs=0.11
    )


def test_root_of_a_linear_driving_force(tmp_path):
    model = OlsonCohen(database(tmp_path, "-6000+7*T"))
    result = model.estimate(Specimen(composition=STEEL, stress_mpa=-100, anneal_c=650))
    assert result.method == "olson-cohen"
    assert result.ms_c == pytest.approx((6000 - 1904.4 / (1 - 0.009082)) / 7 - 273.15, abs=0.1)
    assert result.ms_sigma_c - result.ms_c == pytest.approx(4.9, abs=0.15)
    assert model.estimate(Specimen(composition=STEEL | {"Cr": 2})).method == "none"


def test_no_root_is_no_number(tmp_path):
    result = OlsonCohen(database(tmp_path, "-500+T")).estimate(Specimen(composition=STEEL))
    assert result.ms_c is None
    assert "too stable" in result.warnings[0]


def test_another_file_is_refused(tmp_path):
    (tmp_path / "a.tdb").write_text("sample,C\n")
    with pytest.raises(Refusal, match="not a CALPHAD database"):
        OlsonCohen(tmp_path / "a.tdb")
