import pytest

from phasewatch.grains.measurement import measure
from phasewatch.io.ebsd.ebsd_map import Phase
from phasewatch.io.ebsd.iron import role_of
from phasewatch.settings import Settings
from tests.support.drawing import drawn


def cubic(name, a=None, space_group=None, formula=""):
    return Phase(name, "m-3m", a and (a, a, a), space_group, formula)


@pytest.mark.parametrize(
    ("phase", "role"),
    [
        (cubic("Iron bcc (old)", 2.866, 229), "bcc"),
        (cubic("Iron (Alpha)", 2.87, formula="Fe"), "bcc"),
        (cubic("IRON", 3.6), "fcc"),
        (cubic("iron Gamma Cr_Fe_Ni_", 3.59), "fcc"),
        (cubic("Fe-BCC"), "bcc"),
        (cubic("FeFCC"), "fcc"),
        (cubic("α-Fe"), "bcc"),
        (cubic("GammaIron"), "fcc"),
        (cubic("Ferrit", 2.87), "bcc"),
        (cubic("austenite/austenite", 3.595), "fcc"),
        (cubic("Martensite"), "bcc"),
        (cubic("Phase 1", 2.87, formula="Fe"), "bcc"),
        (Phase("Fe Martensite", "4/mmm", (2.85, 2.85, 2.98), 139), "bcc"),
        (cubic("Nickel", 3.52, 225, "Ni"), "other"),
        (cubic("Copper", 3.61, 225), "other"),
        (cubic("Ni-superalloy", 3.57, 225), "other"),
        (cubic("Chromium", 2.88, 229), "other"),
        (cubic("Fe3 O4 (magnetite)", 8.39), "other"),
        (cubic("Iron Oxide", 4.3, 225), "other"),
        (cubic("Iron aluminide", 2.9, 221), "other"),
        (cubic("Austenite", 3.01, 221, "NiTi"), "other"),
        (Phase("Iron carbide", "mmm", (5.09, 6.74, 4.53)), "other"),
        (Phase("Epsilon martensite", "6/mmm", (2.54, 2.54, 4.13)), "other"),
        (cubic("Iron"), None),
        (cubic("Phase 1", 2.87, 229), None),
        (cubic("Face Centered Cubic", 3.6, 225), None),
        (cubic("FeAl", 2.9), None),
        (cubic("Nickel Iron", 3.55, 225), None),
        (cubic("Ferrite", 8.34), None),
    ],
)
def test_role(phase, role):
    assert role_of(phase, {}) == role


def test_an_unknown_phase_warns_until_the_user_maps_it():
    scan = drawn("aaaa " * 3, phases=(cubic("Phase 1", 2.87), cubic("Unused", 3.6)))
    (warning,) = measure(scan, Settings()).warnings
    assert '--phase "Phase 1=bcc"' in warning
    assert measure(scan, Settings(phases={"phase 1": "bcc"})).warnings == ()
    assert role_of(scan.phases[0], {"phase 1 ": "bcc"}) == "bcc"
