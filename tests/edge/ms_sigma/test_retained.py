import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from phasewatch.errors import Refusal
from phasewatch.ms_sigma.austenite_summary import MappedAustenite
from phasewatch.ms_sigma.figures import ms_figures
from phasewatch.ms_sigma.grade_shift import grade_shift
from phasewatch.ms_sigma.load_direction import LoadDirection, parse_load_direction
from phasewatch.ms_sigma.physical import physical_estimate
from phasewatch.ms_sigma.retained import estimate_retained
from phasewatch.ms_sigma.retained_carbon import retained_carbon
from phasewatch.ms_sigma.specimen import Specimen
from phasewatch.ms_sigma.stress_slope import mean_slope_k_per_mpa, stress_slopes_k_per_mpa
from phasewatch.ms_sigma.thermodynamics import size_drop_k

TRIP = {"C": 0.2, "Mn": 1.6, "Si": 1.5}


def figures(composition=TRIP, xrd_percent=None, mapped=None, measured_c=None, **given):
    specimen = Specimen(composition=composition, **given)
    anneal = physical_estimate(specimen)
    return ms_figures(anneal, specimen, xrd_percent=xrd_percent, mapped=mapped, measured_c=measured_c)


@pytest.mark.parametrize(
    ("composition", "given", "carbon", "closed_form_c", "ms_sigma_c", "interval_c"),
    [
        (TRIP, {"yield_mpa": 500}, 1.167, -37.7, 8.4, (-42, 59)),
        (TRIP, {"yield_mpa": 500, "retained_lattice_a": 3.615}, 1.075, -7.0, 18.7, (-32, 69)),
        (
            TRIP | {"Mn": 1.8},
            {"yield_mpa": 700, "xrd_percent": 12, "retained_um": 0.3},
            1.117,
            -66.8,
            15.1,
            (-36, 67),
        ),
    ],
)
def test_worked_values(composition, given, carbon, closed_form_c, ms_sigma_c, interval_c):
    result = figures(composition, hold_c=400, **given)
    assert (result.retained.carbon, result.retained.ms_sigma_c) == (carbon, ms_sigma_c)
    assert result.retained.interval_c == pytest.approx(interval_c, abs=0.55)
    usual_drop_k = np.array([size_drop_k(0.7)])
    assert result.stability.closed_form_c(usual_drop_k)[0] == pytest.approx(closed_form_c, abs=0.05)


@pytest.mark.parametrize(("compression", "rises_k"), [(False, (59.1, 28.8, 14.8)), (True, (36.6, 30.4, 2.9))])
def test_worked_orientations(compression, rises_k):
    loads = np.array([[0, -1, 0], [1, 0, -1], [-1, 1, 1]]) / np.sqrt([[1], [2], [3]])
    assert 500 * stress_slopes_k_per_mpa(loads, compression) == pytest.approx(rises_k, abs=0.06)


@pytest.mark.parametrize("compression", [False, True])
def test_the_usual_slope_is_the_mean_over_orientations(compression):
    loads = Rotation.random(20_000, rng=0).apply([1, 0, 0])
    mean = stress_slopes_k_per_mpa(loads, compression).mean()
    assert mean_slope_k_per_mpa(compression) == pytest.approx(mean, abs=0.0006)


@pytest.mark.parametrize(
    ("composition", "given", "xrd_percent", "mapped_percent", "source", "carbon"),
    [
        (TRIP, {"retained_c": 1.3, "retained_lattice_a": 3.615}, 12, 10, "typed in", 1.3),
        (TRIP | {"Mn": 5, "Si": 1.6}, {"anneal_c": 650}, None, None, "anneal", 0.457),
        (TRIP | {"Mn": 5}, {"anneal_c": 650, "hold_c": 400}, None, None, "hold", 0.905),
        (TRIP, {}, None, 5, "usual value", 1.2),
        (TRIP, {}, None, 25, "mass balance", 0.8),
        (TRIP, {}, 10, 25, "usual value and XRD fraction", 1.25),
        (TRIP, {}, 2, None, "usual value and XRD fraction", 1.65),
        (TRIP, {"hold_c": 550}, None, 5, "unknown", None),
        (TRIP | {"Si": 0.5, "Al": 0.29}, {}, None, 5, "unknown", None),
        ({"C": 0.003, "Si": 3}, {}, None, 5, "unknown", None),
        ({"C": 0.4, "Si": 1, "Cr": 5}, {}, None, 5, "unknown", None),
    ],
)
def test_the_source_of_the_carbon(composition, given, xrd_percent, mapped_percent, source, carbon):
    found = retained_carbon(Specimen(composition=composition, **given), xrd_percent, mapped_percent)
    assert found.source == source
    assert (found.composition and found.composition["C"]) == pytest.approx(carbon, abs=0.001)


def test_the_stress_is_the_yield_stress_up_to_a_limit_and_a_default_is_announced():
    assumed, typed, strong = (figures(hold_c=400, yield_mpa=each).retained for each in (None, 500, 1200))
    assert (assumed.ms_sigma_c, strong.stress_mpa) == (typed.ms_sigma_c, 700)
    assert any("assumed to be 500 MPa" in each for each in assumed.assumptions)
    assert not any("MPa" in each for each in typed.assumptions)


def test_lean_austenite_starts_at_room_temperature_with_a_warning():
    lean = figures(retained_c=0.3).retained
    assert (lean.ms_sigma_c, lean.interval_c[1]) == (20 + 41, 79.1)
    assert "fresh martensite" in lean.warnings[0]
    assert figures(hold_c=400).retained.warnings == ()


def test_a_width_under_the_floor_counts_as_the_floor():
    floor, finer = (figures(retained_um=each).retained.ms_sigma_c for each in (0.1, 0.01))
    assert finer == floor < figures().retained.ms_sigma_c - 20


@pytest.mark.parametrize(
    ("given", "kind"),
    [
        ({}, "retained"),
        ({"yield_mpa": 500}, "retained"),
        ({"stress_mpa": 0}, "anneal"),
        ({"load_n": 2000, "diameter_mm": 5}, "anneal"),
    ],
)
def test_a_stress_on_cooling_decides_the_kind(given, kind):
    record = figures(**given).record()
    assert record["ms_sigma_kind"] == kind
    assert (record["ms_sigma_c"] > 300) == (kind == "anneal")
    assert record["retained_austenite"]["ms_sigma_c"] < 10


def test_a_load_without_a_diameter_does_not_give_the_other_figure():
    assert figures(load_n=2000).record()["ms_sigma_c"] is None


@pytest.mark.parametrize(
    ("given", "remedy"),
    [
        ({"mapped": MappedAustenite.of(0.9, [])}, "austenite_measured"),
        ({"xrd_percent": 0.5}, "XRD shows under 1 %"),
        ({"composition": {"C": 0.1, "Mn": 1.5}, "xrd_percent": 5}, "retained_lattice_a"),
        ({"composition": {"C": 0.6, "Mn": 22}}, "ms_sigma_measured_c"),
        ({"retained_lattice_a": 3.56}, "Check retained_lattice_a"),
    ],
)
def test_a_declined_steel_is_told_what_to_enter(given, remedy):
    result = figures(**given)
    assert (result.retained, result.record()["ms_sigma_c"]) == (None, None)
    assert remedy in result.warnings[-1]


def test_xrd_gives_a_figure_where_the_maps_show_no_austenite():
    none_seen = MappedAustenite.of(0.0, [])
    assert figures(mapped=none_seen, xrd_percent=12).retained.width_um is None
    unknown = figures({"C": 0.1, "Mn": 1.5}, mapped=none_seen, xrd_percent=5).retained
    assert (unknown.carbon, unknown.ms_sigma_c, unknown.interval_c) == (None, 11, (-59, 79.1))


def test_a_measured_value_is_shown_even_without_an_estimate():
    result = figures({"C": 0.6, "Mn": 22}, measured_c=-40)
    assert result.headline == "Retained-austenite Ms^σ (measured) -40 °C"
    assert [result.record()[key] for key in ("ms_sigma_c", "method")] == [-40, "measured"]


def test_the_leave_one_out_error_is_that_of_leaving_each_out():
    differences_k = np.array([3.0, -8.0, 14.0, 21.0])
    misses_k = [abs(each - np.delete(differences_k, at).mean()) for at, each in enumerate(differences_k)]
    shift = grade_shift(differences_k.tolist())
    assert (shift.shift_k, shift.leave_one_out_error_k) == (7.5, pytest.approx(np.mean(misses_k), abs=0.05))
    assert grade_shift([4.0]).leave_one_out_error_k is None


def test_measurements_that_disagree_widen_the_interval():
    shifted, _ = estimate_retained(Specimen(composition=TRIP), shift=grade_shift([-30.0, 30.0]))
    assert shifted.ms_sigma_c - shifted.interval_c[0] == pytest.approx(120)


@pytest.mark.parametrize(
    ("text", "direction"),
    [
        (" y ", LoadDirection("Y")),
        ("Z (compression)", LoadDirection("Z", True)),
        ("-45,0°", LoadDirection(135.0)),
        ("90 deg", LoadDirection("Y")),
    ],
)
def test_load_directions(text, direction):
    assert parse_load_direction(text) == parse_load_direction(str(direction)) == direction


@pytest.mark.parametrize("text", ["RD", "XY", "tension and compression", "1 1 0"])
def test_an_unclear_load_direction_is_refused(text):
    with pytest.raises(Refusal, match="X, Y or Z"):
        parse_load_direction(text)


@given(
    st.builds(
        Specimen,
        composition=st.dictionaries(st.sampled_from(["C", "Mn", "Si", "Al", "Cr", "Ni"]), st.floats(0, 7)),
        anneal_c=st.none() | st.floats(500, 1000),
        hold_c=st.none() | st.floats(20, 700),
        retained_c=st.none() | st.floats(0.01, 2.5),
        retained_um=st.none() | st.floats(0.005, 500),
        retained_lattice_a=st.none() | st.floats(3.5, 3.7),
        yield_mpa=st.none() | st.floats(20, 5000),
        load_direction=st.builds(LoadDirection, compression=st.booleans()),
    ),
    st.none() | st.floats(0, 100),
)
def test_any_row_gets_a_reason_or_a_figure_within_its_interval(specimen, xrd_percent):
    result = ms_figures(physical_estimate(specimen), specimen, xrd_percent=xrd_percent)
    if result.retained:
        assert -273 <= result.retained.interval_c[0] < result.retained_c < result.retained.interval_c[1] < 103
    else:
        assert result.why_no_retained
