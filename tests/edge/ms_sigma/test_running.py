import pytest
from msgspec.structs import replace

from phasewatch.ms_sigma.physical import physical_estimate
from phasewatch.ms_sigma.reading import ImageReading
from phasewatch.ms_sigma.running import running_estimate
from phasewatch.ms_sigma.specimen import Specimen
from phasewatch.store.records import digest

SPECIMEN = Specimen(composition={"C": 0.2, "Mn": 5}, anneal_c=900, stress_mpa=-100)


def reading(*tiles_c, specimen=SPECIMEN, declined=None):
    return ImageReading(
        model="m", specimen=specimen, tiles_c=tiles_c, error95_k=10, image_scatter_k=5, declined=declined
    )


def test_without_a_cnn_images_are_counted_and_move_nothing():
    result = running_estimate(SPECIMEN, images=3, measured_specimens=2)
    assert result.ms_sigma_c == physical_estimate(SPECIMEN).ms_sigma_c
    assert "3 images are stored but not used" in result.warnings[-1]
    assert "measured Ms^σ: 2" in result.warnings[-1]
    assert running_estimate(None).headline == "no estimate"


def test_each_image_counts_once_whatever_its_tiles():
    result = running_estimate(SPECIMEN, [reading(278, 282), reading(290, 290, 290, 290)], images=2)
    assert (result.method, result.ms_sigma_c, result.images_used) == ("cnn", 285, 2)
    assert (result.tile_spread_k, result.image_spread_k) == (1.4, 7.1)
    assert result.headline == "Ms^σ of the austenite at the anneal 285 °C (271 to 299) at 100 MPa compression"
    assert result.warnings == ()


def test_more_images_narrow_the_interval_down_to_the_models_error():
    one, many = (running_estimate(SPECIMEN, [reading(280)] * count).interval_c[1] for count in (1, 400))
    assert (one, many) == pytest.approx((294.1, 290), abs=0.1)


def test_stale_and_declined_readings_move_nothing():
    readings = [reading(100, specimen=Specimen(stress_mpa=5)), reading(declined="Mn is odd.")]
    result = running_estimate(SPECIMEN, readings, images=2)
    assert result.method == "physical"
    assert result.warnings == (
        "1 image is stored but not used: Mn is odd.",
        "1 image is waiting for the CNN.",
    )


def test_a_stored_reading_at_the_yield_stress_is_not_used():
    specimen = Specimen(composition={"C": 0.2, "Mn": 5}, yield_mpa=500)
    result = running_estimate(specimen, [reading(300, specimen=specimen)], images=1)
    assert (result.method, result.ms_sigma_c) == ("physical", None)
    assert "no stress" in result.warnings[-1]


def test_the_values_of_the_retained_austenite_do_not_outdate_a_reading():
    assert running_estimate(replace(SPECIMEN, hold_c=400), [reading(280)], images=1).ms_sigma_c == 280


def test_a_specimen_keeps_the_digest_that_names_its_stored_readings():
    specimen = Specimen(composition={"Mn": 5.0, "C": 0.2}, load_n=2000.0, diameter_mm=5.0, warnings=("odd",))
    assert digest(specimen) == "63699fa6cf4207ca"


def test_disagreement_with_physics_is_said():
    assert "disagrees" in running_estimate(SPECIMEN, [reading(100)]).warnings[0]
