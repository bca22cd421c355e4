import numba
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from phasewatch.grains.orientations import disorientation_deg, quaternion_at, quaternions
from phasewatch.grains.symmetry import rotations_of, symmetries_of
from phasewatch.io.ebsd.ebsd_map import Phase

SCIPY_GROUPS = {
    "-1": "C1", "mmm": "D2", "4/m": "C4", "4/mmm": "D4", "-3": "C3", "-3m": "D3", "6/m": "C6", "6/mmm": "D6",
    "m-3": "T", "m-3m": "O",
}  # fmt: skip


@numba.njit
def disorientations_deg(first, second, symmetries):
    angles_deg = np.empty(first.shape[1])
    for i in range(len(angles_deg)):
        angles_deg[i] = disorientation_deg(quaternion_at(first, i), quaternion_at(second, i), symmetries, 1)
    return angles_deg


def test_quaternions_agree_with_scipy_for_angles_of_any_sign_and_size():
    euler_rad = np.random.default_rng(0).uniform(-13, 13, (5000, 3)).astype(np.float32)
    ours = Rotation.from_quat(quaternions(euler_rad), scalar_first=True)
    assert np.degrees((ours.inv() * Rotation.from_euler("ZXZ", euler_rad)).magnitude()).max() < 1e-3


@pytest.mark.parametrize("laue", SCIPY_GROUPS)
def test_disorientation_is_the_least_angle_over_the_group(laue):
    rng = np.random.default_rng(1)
    group = Rotation.create_group(SCIPY_GROUPS[laue])
    first = Rotation.random(600, rng=rng)
    small = Rotation.from_rotvec(rng.normal(0, 0.03, (300, 3)), degrees=True)
    second = first * Rotation.concatenate([small, Rotation.random(300, rng=rng)]) * group[-1]
    expected = np.degrees(np.min([(first.inv() * second * each).magnitude() for each in group], 0))
    pair = (each.as_quat(scalar_first=True).T.astype(np.float32) for each in (first, second))
    found = np.array(disorientations_deg(*pair, symmetries_of([Phase("", laue)])))
    assert found[:300] == pytest.approx(expected[:300], abs=2e-4)
    assert found[300:] == pytest.approx(expected[300:], abs=0.02)


@pytest.mark.parametrize(("axis", "vector"), [(None, [0, 1, 0]), ("x", [1, 0, 0]), ("z", [0, 0, 1])])
def test_the_monoclinic_axis_is_the_declared_one(axis, vector):
    assert rotations_of(Phase("", "2/m", two_fold_axis=axis)) == pytest.approx(
        np.array([[1, 0, 0, 0], [0, *vector]])
    )
