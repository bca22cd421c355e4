from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from phasewatch.constituents.labeler import starter_labeler
from phasewatch.grains.feature_names import AREA_WEIGHTED, COLUMN, PAPER_FEATURES, POOLED
from phasewatch.grains.measurement import measure
from phasewatch.settings import Settings
from phasewatch.simulator.recipe import Instrument, Recipe
from phasewatch.simulator.steel import simulate
from tests.support.drawing import about, cells, drawn, features_at, grains_of

# Grain a meets b along 4 pairs of points, c along 2, d along 3 and austenite along 3.
SURROUNDED = """
    bbbbbbb
    caaaaEE
    caaaaEE
    cdddEEE
"""


def has(features, **expected):
    assert {name: features[name] for name in expected} == pytest.approx(expected, abs=2e-3)


def test_the_paper_has_nineteen_features():
    assert len(set(PAPER_FEATURES) & set(COLUMN)) == 19


def test_size_and_shape_of_a_rectangle():
    features = features_at(drawn("bbbbbbbb " + "baaaaaab " * 2 + "bbbbbbbb"), 1, 1)
    has(features, points=12, diameter_um=2 * np.sqrt(12 * 0.25 / np.pi), width_points=4 * 12 / 16)
    has(features, aspect_ratio=3, solidity=1, sharpness=0, is_island=0, hexagonal=0, grain_angle_deg=5)


def test_a_hexagon_of_points_is_round():
    features = features_at(drawn("bbbbbb baabbb baaabb baabbb bbbbbb", hexagonal=True), 2, 2)
    has(
        features,
        points=7,
        hexagonal=1,
        inner_share=1 / 7,
        diameter_um=2 * np.sqrt(7 * 0.25 * np.sqrt(0.75) / np.pi),
    )
    assert features["aspect_ratio"] == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize("quarter_turns", range(4))
def test_a_notch_three_deep_in_a_side_six_long(quarter_turns):
    letters = np.rot90(cells("aabbaa aabbaa aabbaa aaaaaa"), quarter_turns)
    has(features_at(drawn(" ".join(map("".join, letters))), 0, 0), solidity=18 / 24, sharpness=3 / 6)


def test_two_dents_are_weighted_by_their_triangles():
    features = features_at(drawn("abbba aaaaa aaaaa abbba abbba"), 0, 0)
    has(features, sharpness=(2.5 * 1 / 5 + 5 * 2 / 5) / 7.5)


def test_kam_and_spread_of_a_grain_with_a_sub_boundary():
    # The two middle points of each row see 3 degrees to one of their three neighbours.
    features = features_at(drawn("aaaa aaaa", twist_deg=[0, 0, 3, 3]), 0, 0)
    has(features, gam_deg=0.5, kam_std_deg=0.5, gos_deg=1.5, near_kam_deg=0.5, far_kam_deg=0.5)
    has(
        features,
        map_p10_gam_deg=0.5,
        map_p50_gam_deg=0.5,
        near_boundary_density=0.375,
        far_boundary_density=0.375,
    )


def test_quality_is_relative_to_the_bright_end():
    quality = np.full((3, 8), 200.0)
    quality[:, 4:] = 80
    quality[1, 5:7] = 90, 110
    features = features_at(drawn("aaaabbbb " * 3, quality), 1, 5)
    has(features, quality=quality[:, 4:].mean() / 200, quality_std=quality[:, 4:].std() / 200, has_quality=1)
    has(
        features,
        inner_share=2 / 12,
        inner_quality=0.5,
        quality_spread=0.1,
        quality_roughness=(10 + 10 + 20 + 30) / 4 / 100,
    )
    has(features, near_quality=quality.mean() / 200, far_quality=quality.mean() / 200)
    has(features, map_p10_inner_quality=0.5, map_p50_inner_quality=0.75, map_p99_inner_quality=1)
    has(
        features,
        map_p10_quality_roughness=0,
        map_p50_width_points=np.sqrt(12),
        map_p90_width_points=np.sqrt(12),
    )


@pytest.mark.parametrize("quality", [None, np.zeros((3, 8)), np.full((3, 8), 7.0)])
def test_an_absent_or_constant_channel_reads_as_even(quality):
    has(features_at(drawn("aaaabbbb " * 3, quality), 0, 0), has_quality=0, quality=1, quality_spread=0)


def test_boundary_angles_count_only_the_same_phase():
    features = features_at(drawn(SURROUNDED), 1, 1)
    has(features, low_share=2 / 9, random_share=4 / 9, high_share=3 / 9, same_phase_share=9 / 12)
    has(
        features,
        boundary_misorientation_deg=(2 * 10 + 4 * 30 + 3 * 60) / 9,
        austenite_share=3 / 12,
        parent_share=3 / 12,
    )
    has(features_at(drawn(SURROUNDED.replace("E", "B")), 1, 1), austenite_share=3 / 12, parent_share=0)


def between_variants(axis):
    """The turn from one Kurdjumov-Sachs variant to the one that a turn of the austenite about axis gives."""
    relation, _ = Rotation.align_vectors([[1, 1, 1], [-1, 0, 1]], [[0, 1, 1], [-1, -1, 1]], [np.inf, 1])
    return relation.inv() * axis * relation


def boundary_features(turn):
    scan = drawn("aaaaaa " * 3)
    scan.euler_rad[:, 3:] = (Rotation.from_euler("ZXZ", scan.euler_rad[0, 0]) * turn).as_euler("ZXZ")
    return features_at(scan, 0, 0)


def test_every_high_angle_pair_of_variants_is_known_by_its_angle_and_axis():
    measured = [boundary_features(between_variants(each)) for each in Rotation.create_group("O")]
    high = [each for each in measured if each["boundary_misorientation_deg"] > 15]
    assert len(high) == 19
    assert {(each["variant_share"], each["unrelated_share"]) for each in high} == {(1, 0)}
    assert {each["variant_share"] for each in measured if each not in high} == {0}


def test_variant_shares_agree_with_a_search_of_all_equivalents():
    cubic = Rotation.create_group("O")
    relations = about([0.9679, 0.1776, 0.1776], 42.85), about([0.9730, 0.1889, 0.1329], 44.23)
    pairs = Rotation.concatenate([each.inv() * cubic * each for each in relations])
    equivalents = np.vstack([(left * pairs * right).as_quat() for left in cubic for right in cubic])
    for turn in Rotation.random(60, rng=0):
        misfit_deg = np.degrees(2 * np.arccos(np.abs(equivalents @ turn.as_quat()).max().clip(max=1)))
        features = boundary_features(turn)
        if features["boundary_misorientation_deg"] > 15:
            expected = np.clip([(5 - misfit_deg) / 3, (misfit_deg - 5) / 3], 0, 1)
            assert [features["variant_share"], features["unrelated_share"]] == pytest.approx(
                expected, abs=0.02
            )


def test_laths_and_polygonal_grains_are_told_apart_by_their_boundaries_alone():
    scan = simulate(Recipe({"ferrite": 1, "martensite": 1}), Instrument(), (150, 150), seed=2).scan
    features = features_at(scan, 0, 0)
    assert features["map_lath_quality"] < 0.75 * features["map_polygonal_quality"]
    assert features["map_lath_gam_deg"] > 1.5 * features["map_polygonal_gam_deg"]


def test_neighbour_and_map_means():
    rng = np.random.default_rng(0)
    scan = drawn(SURROUNDED, rng.uniform(50, 200, (4, 7)), rng.uniform(0, 2, (4, 7)))
    a, b, c, d, e = (features_at(scan, *at) for at in ((1, 1), (0, 0), (1, 0), (3, 1), (1, 5)))
    has(a, **{f"neighbour_{n}": (7 * b[n] + 3 * c[n] + 3 * d[n] + 7 * e[n]) / 20 for n in AREA_WEIGHTED})
    has(a, **{f"adjoining_{n}": (4 * b[n] + 2 * c[n] + 3 * d[n]) / 9 for n in POOLED})
    shares = ("random_share", "low_share", "austenite_share", "parent_share")
    has(a, **{f"map_{n}": (8 * a[n] + 7 * b[n] + 3 * c[n] + 3 * d[n]) / 21 for n in shares})


def test_a_family_is_the_variants_and_not_the_strangers():
    rng = np.random.default_rng(0)
    scan = drawn("bbaaadd " * 2, rng.uniform(50, 200, (2, 7)), rng.uniform(0, 2, (2, 7)))
    b, a, d = (features_at(scan, 0, column) for column in (0, 2, 5))
    # A round gives a 3 parts of itself to 2 of d, and d 2 of each.
    has(a, **{f"family_{n}": 0.6 * (0.6 * a[n] + 0.4 * d[n]) + 0.4 * (a[n] + d[n]) / 2 for n in POOLED})
    has(b, **{f"family_{n}": b[n] for n in POOLED})


def test_alike_means_take_in_a_neighbour_of_like_quality_and_not_a_darker_one():
    quality = np.tile(np.repeat([200.0, 190, 80], 4), (4, 1))
    alike = features_at(drawn("aaaabbbbdddd " * 4, quality), 0, 5)["alike_inner_quality"]
    assert 0.96 < alike < 0.99


def test_filled_points_and_islands():
    scan = drawn("aaaaaa... a.aaaa... aaaaaa...")
    has(features_at(scan, 0, 0), filled_share=1 / 18, map_filled_share=1 / 18, near_filled_share=10 / 27)
    has(features_at(scan, 0, 8), is_island=1, filled_share=1, points=9, gam_deg=0, far_filled_share=10 / 27)


def test_the_near_window_is_24_points_wide_and_the_far_one_88():
    quality = np.full((4, 160), 100.0)
    quality[:, 96:] = 50
    features = features_at(drawn(("a" * 82 + "bbb" + "a" * 75 + " ") * 4, quality), 0, 83)
    has(features, near_quality=1, far_quality=(56 + 32 / 2) / 88)


@pytest.fixture(scope="module", params=[False, True], ids=["square", "hexagonal"])
def steel(request):
    recipe = Recipe({"ferrite": 3, "bainite": 3, "pearlite": 1, "martensite": 3, "austenite": 1})
    return simulate(recipe, Instrument(hexagonal=request.param), (90, 110), seed=5).scan


def test_solidity_agrees_with_qhull(steel):
    grains = grains_of(steel)
    for grain, solidity in enumerate(grains.features[:, COLUMN["solidity"]]):
        corners = np.argwhere(grains.grain_map == grain)[:, None] + np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
        assert solidity == pytest.approx(grains.points[grain] / ConvexHull(corners.reshape(-1, 2)).volume)


def reoriented(scan, change):
    euler_rad = change(Rotation.from_euler("ZXZ", scan.euler_rad.reshape(-1, 3))).as_euler(
        "ZXZ", suppress_warnings=True
    )
    return replace(scan, euler_rad=np.ascontiguousarray(euler_rad, np.float32).reshape(scan.euler_rad.shape))


def with_random_equivalents(orientations):
    return (
        orientations
        * Rotation.create_group("O")[np.random.default_rng(0).integers(24, size=len(orientations))]
    )


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda scan: reoriented(scan, with_random_equivalents), id="crystal symmetry"),
        pytest.param(
            lambda scan: reoriented(scan, lambda each: about([3, -1, 2], 77) * each), id="rigid rotation"
        ),
        pytest.param(lambda scan: replace(scan, quality=scan.quality * 61_234.5), id="large quality"),
        pytest.param(lambda scan: replace(scan, quality=scan.quality / 777), id="small quality"),
    ],
)
def test_results_do_not_change_under(change, steel):
    before, after = measure(steel, Settings()), measure(change(steel), Settings())
    assert (after.grains_min10, after.mean_kam_deg) == pytest.approx(
        (before.grains_min10, before.mean_kam_deg), abs=1e-4
    )
    assert np.array_equal(after.grains.grain_map, before.grains.grain_map)
    np.testing.assert_allclose(after.grains.features, before.grains.features, atol=2e-3)
    assert np.array_equal(starter_labeler().label(after).label, starter_labeler().label(before).label)
