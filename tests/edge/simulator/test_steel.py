from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from phasewatch.constituents.names import NOT_STEEL, Constituent
from phasewatch.grains.feature_names import COLUMN
from phasewatch.simulator.recipe import Instrument, Recipe
from phasewatch.simulator.steel import simulate
from phasewatch.simulator.variety import random_instrument, random_recipe
from tests.support.drawing import grains_of


@given(st.integers(0, 2**32))
def test_any_recipe_gives_its_fractions_and_the_same_map_again(seed):
    rng = np.random.default_rng(seed)
    recipe, instrument = random_recipe(rng), replace(random_instrument(rng), dirt_share=0, mount_share=0)
    steel, again = (simulate(recipe, instrument, (30, 40), seed) for _ in range(2))
    assert {name: steel.percent[name] / 100 for name in recipe.fractions} == pytest.approx(
        recipe.fractions, abs=0.002
    )
    assert np.array_equal(steel.scan.euler_rad, again.scan.euler_rad)
    assert np.isfinite(steel.scan.euler_rad).all()


def feature_mean(recipe, name, **instrument):
    grains = grains_of(simulate(recipe, Instrument(**instrument), (150, 150), seed=1).scan)
    return np.average(grains.features[:, COLUMN[name]], weights=grains.points)


def test_variants_of_one_parent_avoid_the_angles_that_random_grains_favour():
    assert feature_mean(Recipe({"martensite": 1}, parent_points=1e6), "random_share") < 0.01
    assert feature_mean(Recipe({"ferrite": 1}, ferrite_points=5), "random_share") == pytest.approx(
        0.61, abs=0.04
    )


def test_bainite_meets_its_austenite_at_the_parent_angle():
    recipe = Recipe({"bainite": 3, "austenite": 1}, parent_points=1e6, austenite_form="films")
    assert feature_mean(recipe, "map_parent_share") > 0.9 * feature_mean(recipe, "map_austenite_share") > 0.1


def test_angular_noise_is_the_kam_of_ferrite():
    assert feature_mean(Recipe({"ferrite": 1}), "gam_deg", angular_noise_deg=0.6) == pytest.approx(
        0.6, rel=0.1
    )


def test_austenite_is_indexed_as_fcc():
    steel = simulate(Recipe({"ferrite": 1, "austenite": 1}), Instrument(), (60, 60), seed=2)
    assert np.mean((steel.scan.phase == 2) == (steel.truth == Constituent.AUSTENITE)) > 0.98


def test_dirt_and_mount_cover_their_share_and_are_dark_and_unsolved():
    instrument = Instrument(dirt_share=0.05, dirt_points=6, mount_share=0.1, misindexed_share=0)
    steel = simulate(Recipe({"ferrite": 1}), instrument, (200, 200), seed=3)
    covered = steel.truth == NOT_STEEL
    assert covered.mean() == pytest.approx(0.145, abs=0.025)
    assert not steel.scan.phase[covered].any()
    assert np.median(steel.scan.quality[covered]) < 0.2 * np.median(steel.scan.quality[~covered])
    assert steel.percent["ferrite"] == 100


def test_points_are_lost_along_boundaries_and_not_inside_grains():
    whole, lost = (
        simulate(Recipe({"ferrite": 1}), Instrument(lost_on_boundaries=chance), (120, 120), seed=4).scan
        for chance in (0, 0.4)
    )
    grain_map = grains_of(whole).grain_map
    on_boundary = ndimage.maximum_filter(grain_map, 3) != ndimage.minimum_filter(grain_map, 3)
    assert np.mean(lost.phase[on_boundary] == 0) > 0.2 > 0.01 > np.mean(lost.phase[~on_boundary] == 0)


def test_a_misspelt_constituent_is_an_error():
    with pytest.raises(ValueError, match="ferite"):
        simulate(Recipe({"ferite": 1}), Instrument(), (10, 10), seed=0)
