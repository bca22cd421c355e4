import numpy as np
import pytest

from phasewatch.io.sem.second_phase import overlay, segment
from phasewatch.io.sem.sem_image import SemImage
from tests.support.micrographs import etched, islands


@pytest.mark.parametrize("fraction", [0.02, 0.15, 0.4])
@pytest.mark.parametrize("flaws", [{}, {"noise": 30}, {"shading": 50}, {"levels": (160, 80)}])
def test_area_fraction(fraction, flaws):
    truth = islands(fraction, 6)
    found = segment(SemImage(etched(truth, **flaws), None))
    assert found.figures.area_percent == pytest.approx(100 * fraction, abs=0.7)
    assert np.mean(found.mask == truth) > 0.97
    assert found.figures.appears == ("dark" if "levels" in flaws else "bright")
    assert found.figures.island_um is None


def test_size_is_the_mean_intercept_and_the_pictures_scale_wins():
    y, x = np.mgrid[:400, :400] % 50 - 24.5
    pixels = etched(np.hypot(x, y) < 12)
    assert segment(SemImage(pixels, 0.1), 7).figures.island_um == pytest.approx(np.pi / 4 * 2.4, rel=0.03)
    assert segment(SemImage(pixels, None), 1).figures.island_um == pytest.approx(np.pi / 4 * 24, rel=0.03)


def test_one_phase_is_flagged():
    assert "two clear groups" in segment(SemImage(etched(levels=(100, 101)), None)).figures.warnings[0]


def test_unusable_and_flat_pictures_give_nothing():
    assert segment(SemImage(etched(), None, unusable_reason="A map.")) is None
    assert segment(SemImage(np.full((80, 80), 9, np.uint8), None)) is None


def test_overlay_tints_only_the_mask():
    mask, picture = islands(), SemImage(etched(), None)
    colours = overlay(picture, mask)
    np.testing.assert_array_equal(colours[..., 0] > colours[..., 2], mask)
    np.testing.assert_array_equal(colours[~mask, 1], picture.pixels[~mask])
