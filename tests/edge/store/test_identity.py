from dataclasses import replace

import msgspec
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from phasewatch.io.ebsd.ebsd_map import ABSENT
from phasewatch.store.fingerprint import Fingerprint, fingerprint
from phasewatch.store.identity import matches, same_field
from tests.support.maps import patchwork

SCAN = patchwork(100, 120, unindexed=0.15)
RNG = np.random.default_rng


def same(a, b):
    answer = same_field(fingerprint(a), fingerprint(b))
    assert answer == same_field(fingerprint(b), fingerprint(a))
    return answer


def cut(scan, *index):
    arrays = {name: getattr(scan, name) for name in ("euler_rad", "phase", "quality")}
    return replace(
        scan, **{name: np.ascontiguousarray(a[index]) for name, a in arrays.items() if a is not None}
    )


def cleaned(scan):
    fill = scan.phase == 0
    euler = np.where(fill[..., None], np.roll(scan.euler_rad, 1, axis=1), scan.euler_rad)
    return replace(scan, euler_rad=euler, phase=np.where(fill, np.roll(scan.phase, 1, axis=1), scan.phase))


def in_other_frames(scan):
    rotations = Rotation.from_euler("ZXZ", scan.euler_rad.reshape(-1, 3))
    equivalents = Rotation.create_group("O")[RNG(0).integers(24, size=len(rotations))]
    turned = Rotation.from_euler("xz", [180, 90], degrees=True) * rotations * equivalents
    return replace(
        scan,
        euler_rad=turned.as_euler("ZXZ").astype(np.float32).reshape(scan.euler_rad.shape, order="C").copy(),
    )


VERSIONS = {
    "rounded": lambda scan: replace(scan, euler_rad=scan.euler_rad.round(3)),
    "upside down": lambda scan: cut(scan, np.s_[::-1]),
    "mirrored": lambda scan: cut(scan, np.s_[:], np.s_[::-1]),
    "turned": lambda scan: cut(scan, np.s_[::-1], np.s_[::-1]),
    "cleaned": cleaned,
    "other frames": in_other_frames,
    "unindexed left out": lambda scan: replace(
        scan, phase=np.where(scan.phase, scan.phase, np.uint8(ABSENT))
    ),
    "partial": lambda scan: replace(cut(scan, np.s_[:11]), partial=True),
    "partial upside down": lambda scan: replace(cut(scan, np.s_[:88:-1]), partial=True),
    "without quality": lambda scan: replace(scan, quality=None),
}


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize(
    "quality", [SCAN.quality, SCAN.quality * 0, None], ids=["noisy", "constant", "absent"]
)
def test_versions_of_one_field(version, quality):
    scan = replace(SCAN, quality=quality)
    assert same(scan, VERSIONS[version](scan))


def test_quality_in_another_scale_and_rounding():
    assert same(SCAN, replace(SCAN, quality=SCAN.quality * 9e4 + 1e6))
    assert same(SCAN, replace(SCAN, quality=np.rint(np.sqrt(SCAN.quality))))


def test_a_flipped_hexagonal_map():
    scan = patchwork(41, 50, hexagonal=True)
    mirrored = cut(scan, np.s_[::-1], np.s_[::-1])
    for array in (mirrored.euler_rad, mirrored.phase, mirrored.quality):
        array[1::2] = np.roll(array[1::2], -1, axis=1)
    assert same(scan, mirrored)


SHADING = np.float32(np.add.outer(np.arange(40.0), np.square(np.arange(50) - 25)))
QUALITIES = {
    "own": lambda scan: scan.quality,
    "same shading": lambda scan: scan.quality + SHADING,
    "only shading": lambda _: SHADING,
    "absent": lambda _: None,
}


@pytest.mark.parametrize("quality", QUALITIES)
@pytest.mark.parametrize("grain", [4, 25, 50])
def test_different_fields_on_one_grid_are_never_merged(quality, grain):
    scans = [patchwork(seed=seed, grain=grain) for seed in range(30)]
    prints = [fingerprint(replace(scan, quality=QUALITIES[quality](scan))) for scan in scans]
    assert [matches(each, prints) for each in prints] == [[index] for index in range(30)]


def test_a_single_row_is_too_little_to_match_by_chance():
    scans = [replace(patchwork(seed=seed, grain=13), quality=None) for seed in range(60)]
    prints = [fingerprint(scan) for scan in scans]
    for index, scan in enumerate(scans):
        assert matches(fingerprint(cut(scan, np.s_[:1])), prints) in ([], [index])


def test_a_shared_quality_channel_does_not_merge_unrelated_grains():
    assert not same(SCAN, replace(patchwork(100, 120, seed=1), quality=SCAN.quality))


def test_neighbouring_fields_that_overlap():
    assert not same(cut(SCAN, np.s_[:50]), cut(SCAN, np.s_[49:99]))
    assert not same(cut(SCAN, np.s_[:], np.s_[:60]), cut(SCAN, np.s_[:], np.s_[30:90]))
    assert not same(SCAN, replace(SCAN, step_x_um=1.0, step_y_um=1.0))


def test_drawn_fields_that_differ_only_in_a_boundary():
    def halves(boundary, rounding=0.0):
        euler = (
            np.where(np.arange(120)[:, None] < boundary, [0.1, 0.2, 0.3], [1.0, 0.9, 0.4])
            + SCAN.euler_rad * 0
        )
        return replace(SCAN, euler_rad=np.float32(euler + rounding), phase=SCAN.phase * 0 + 1, quality=None)

    assert same(halves(60), halves(60, rounding=1e-5))
    assert not same(halves(60), halves(66))


def test_complete_ranks_before_partial_and_raw_before_cleaned():
    order = [VERSIONS["partial"](SCAN), cleaned(SCAN), replace(SCAN, filled_points=5), SCAN]
    ranks = [fingerprint(scan).rank for scan in order]
    assert ranks == sorted(set(ranks))


def test_a_fingerprint_survives_storage():
    stored = msgspec.json.encode(fingerprint(SCAN))
    assert len(stored) < 4000
    assert msgspec.json.decode(stored, type=Fingerprint) == fingerprint(SCAN)
