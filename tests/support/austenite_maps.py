"""Drawn maps of austenite in ferrite, with known sizes and orientations."""

import numpy as np
from scipy.spatial.transform import Rotation

from phasewatch.io.ebsd.ebsd_map import EbsdMap
from phasewatch.simulator.steel import PHASES


def along(crystal_direction, sample_direction=(1, 0, 0)):
    """An orientation with this crystal direction along this direction of the Euler angles' frame."""
    turn, _ = Rotation.align_vectors([sample_direction], [crystal_direction])
    return Rotation.from_rotvec(0.4 * np.array(sample_direction) / np.linalg.norm(sample_direction)) * turn


def austenite_map(islands, step_um=0.1, shape=(60, 80), seed=0, **header):
    """islands holds (top, left, rows, columns, orientation). Each point is a random cubic equivalent."""
    rng = np.random.default_rng(seed)
    quaternions = np.tile(Rotation.random(rng=rng).as_quat(), (*shape, 1))
    phase = np.ones(shape, np.uint8)
    for top, left, rows, columns, orientation in islands:
        box = np.s_[top : top + rows, left : left + columns]
        quaternions[box], phase[box] = orientation.as_quat(), 2
    noise = Rotation.from_rotvec(rng.normal(0, 0.002, (phase.size, 3)))
    equivalents = Rotation.create_group("O")[rng.integers(24, size=phase.size)]
    turns = Rotation.from_quat(quaternions.reshape(-1, 4)) * noise * equivalents
    euler_rad = np.ascontiguousarray(turns.as_euler("ZXZ").reshape(*shape, 3), np.float32)
    quality = rng.normal(150, 3, shape).astype(np.float32)
    return EbsdMap(euler_rad, phase, quality, PHASES, step_um, step_um, False, points=phase.size, **header)


def squares(side, orientation, count=4, **options):
    """A map with this many square islands of one size in points, and of one orientation."""
    return austenite_map(
        [(5 + 25 * (n // 3), 5 + 25 * (n % 3), side, side, orientation) for n in range(count)], **options
    )
