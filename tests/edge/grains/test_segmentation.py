from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial import KDTree

from phasewatch.grains.measurement import kam_map_deg, measure
from phasewatch.io.ebsd.ebsd_map import ABSENT, UNINDEXED, Phase
from phasewatch.settings import Settings
from phasewatch.simulator.steel import PHASES
from tests.support.drawing import drawn, grains_of


@given(st.integers(0, 2**32), st.integers(1, 140), st.integers(1, 12), st.booleans())
def test_raw_grains_and_kam_match_a_plain_graph_search(seed, rows, columns, hexagonal):
    rng = np.random.default_rng(seed)
    letters = rng.choice(list("abA._"), (rows, columns), p=[0.6, 0.2, 0.1, 0.05, 0.05])
    letters[0, 0] = "a"
    twist_deg = rng.uniform(0, 3, letters.shape)
    scan = drawn(" ".join(map("".join, letters)), twist_deg=twist_deg, hexagonal=hexagonal)
    row, column = np.indices(letters.shape).reshape(2, -1)
    position = np.column_stack([column + hexagonal * (row % 2) / 2, row * scan.step_y_um / scan.step_x_um])
    a, b = KDTree(position).query_pairs(1.01, output_type="ndarray").T
    flat, twists = letters.ravel(), twist_deg.ravel()
    a, b = (ends[(flat[a] == flat[b]) & np.char.isalpha(flat[a])] for ends in (a, b))
    _, component = sparse.csgraph.connected_components(
        sparse.coo_array((np.ones(len(a)), (a, b)), (flat.size,) * 2)
    )
    ends, angles = np.concatenate([a, b]), np.tile(np.abs(twists[a] - twists[b]), 2)
    counts = np.bincount(ends, minlength=flat.size)
    kam_deg = np.bincount(ends, angles, flat.size) / np.where(counts, counts, np.nan)

    measurement = measure(scan, Settings())
    assert measurement.grains_min10 == (np.bincount(component) >= 10).sum()
    assert kam_map_deg(scan, Settings()).ravel() == pytest.approx(kam_deg, abs=1e-3, nan_ok=True)
    assert measurement.mean_kam_deg == (pytest.approx(np.nanmean(kam_deg), abs=1e-3) if len(a) else None)
    grains = measurement.grains
    assert np.array_equal(grains.grain_map < 0, scan.phase == ABSENT)
    assert np.array_equal(np.bincount(grains.grain_map[grains.grain_map >= 0]), grains.points)
    assert np.isfinite(grains.features).all()


def test_the_grain_angle_is_a_setting_and_leaves_kam_alone():
    scan = drawn("aaaaaccccc " * 3)
    fine, coarse = measure(scan, Settings()), measure(scan, Settings(grain_angle_deg=15))
    assert (fine.grains_min10, coarse.grains_min10) == (2, 1)
    assert coarse.mean_kam_deg == fine.mean_kam_deg == pytest.approx(0, abs=1e-3)


def test_wild_points_and_thin_gaps_go_to_the_grain_around_them():
    grains = grains_of(drawn("aaaaaaa aabaa.a aaaaaaa aDDaa.a aaaaaaa"))
    assert grains.points.tolist() == [35]
    assert grains.phase.tolist() == [1]


def test_a_scratch_does_not_cut_a_grain_in_two():
    assert grains_of(drawn("aaa.aaa " * 4)).points.tolist() == [28]
    assert len(grains_of(drawn("aaa.bbb " * 4)).points) == 2


def test_a_gap_between_two_grains_goes_to_the_one_of_like_quality():
    for gap_quality, points in ((60, [16, 12]), (190, [12, 16])):
        scan = drawn("aaa.bbb " * 4, quality=[[50] * 3 + [gap_quality] + [200] * 3] * 4)
        assert grains_of(scan).points.tolist() == points


def test_an_unindexed_island_is_a_region_of_its_own():
    grains = grains_of(drawn("aaaaaaa aaa.aaa aa...aa a.....a aa...aa aaa.aaa aaaaaaa"))
    assert grains.points.tolist() == [36, 13]
    assert grains.phase.tolist() == [1, UNINDEXED]


@pytest.mark.parametrize("hexagonal", [False, True])
@pytest.mark.parametrize("picture", ["aaEEaa " * 5, "aaaaa aaaaa EEEEE EEEEE aaaaa aaaaa"])
def test_an_austenite_film_two_points_wide_is_kept(picture, hexagonal):
    grains = grains_of(drawn(picture, hexagonal=hexagonal))
    assert grains.points[grains.phase == 2].tolist() == [10]


def test_tetragonal_martensite_is_segmented_as_cubic():
    martensite = Phase("Martensite", "4/mmm", (2.85, 2.85, 2.95))
    scan = drawn("aaaaaa " * 4, phases=(martensite,))
    scan.euler_rad[:] = 0
    scan.euler_rad[:, 3:, 1] = np.pi / 2  # the same cube, with another axis taken for c
    assert measure(scan, Settings()).grains_min10 == 1
    assert measure(replace(scan, phases=(replace(martensite, name="Tin"),)), Settings()).grains_min10 == 2


def test_a_grain_scattered_over_two_bcc_irons_is_one_grain():
    scan = drawn("aAaAaA AaAaAa " * 2, phases=(PHASES[0], replace(PHASES[0], name="Martensite")))
    measurement = measure(scan, Settings())
    assert measurement.grains.points.tolist() == [24]
    assert measurement.grains_min10 == 0  # as the vendor's software would count
