import shlex

import pytest

from phasewatch.grains.measurement import measure
from phasewatch.io.ebsd.ebsd_map import Phase
from phasewatch.io.ebsd.iron import how_to_map, role_of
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
        (cubic("Pearlite", 2.87, 229), "bcc"),
        (cubic("Ferrite + Cementite", 2.87, 229), "bcc"),
        (cubic("Ferrite (S355)", 2.87), "bcc"),
        (cubic("Austénite", 3.6), "fcc"),
        (cubic("Aust\\xe9nite", 3.6), "fcc"),
        (cubic("Restaustenit"), "fcc"),
        (cubic("Феррит", 2.87), "bcc"),
        (cubic("Бейнит"), "bcc"),
        (cubic("残余奥氏体", 3.6), "fcc"),
        (cubic("マルテンサイト"), "bcc"),
        (cubic("オーステナイト"), "fcc"),
        (cubic("페라이트"), "bcc"),
        (cubic("Żelazo alfa"), "bcc"),
        (cubic("Austenite", 3.015, 221), "other"),
        (cubic("Austenite", 3.015), "other"),
        (cubic("Cementite"), "other"),
        (cubic("Austenite", 2.87, 229), None),
        (cubic("Kamacite", 2.87, 229), None),
        (cubic("Ferrite + Cementite"), None),
        (Phase("Ferrite", "-1", (2.87, 2.87, 2.87)), None),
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


@pytest.mark.parametrize(
    ("phase", "pasted"),
    [
        (cubic("Austenite"), "Austenite=fcc"),
        (cubic("Matrix", 3.6), "Matrix=fcc"),
        (cubic("Austenite", 2.87), "Austenite=ROLE"),
        (cubic("Phase 2"), "Phase 2=ROLE"),
        (cubic("""$(date) "it's" `x`""", 2.87), """$(date) "it's" `x`=bcc"""),
    ],
)
def test_the_hint_proposes_no_wrong_role_and_is_quoted(phase, pasted):
    option = how_to_map(phase).partition("--phase ")[2]
    assert shlex.split(option)[0].rstrip(",") == pasted
    assert option.startswith("'") == ("$" in phase.name)
