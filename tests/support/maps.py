"""Quick valid maps, for tests that need any field at all."""

import numpy as np

from phasewatch.io.ebsd.ebsd_map import ABSENT, EbsdMap, Phase

IRON = (
    Phase("Iron bcc", "m-3m", (2.866, 2.866, 2.866), 229),
    Phase("Iron fcc", "m-3m", (3.66, 3.66, 3.66), 225),
)


def patchwork(rows=40, columns=50, seed=0, hexagonal=False, grain=8, step_um=0.25, unindexed=0.03):
    """Square grains of bcc and some fcc iron, with noise. Another seed gives another field."""
    rng = np.random.default_rng(seed)
    coarse = (-(-rows // grain), -(-columns // grain))

    def spread(values):
        return np.ascontiguousarray(values.repeat(grain, 0).repeat(grain, 1)[:rows, :columns])

    euler = spread(rng.uniform(0.1, (6.1, 3.0, 6.1), (*coarse, 3)).astype(np.float32))
    euler += rng.standard_normal(euler.shape, np.float32) * np.float32(0.003)
    phase = spread(np.where(rng.random(coarse) < 0.15, 2, 1).astype(np.uint8))
    phase[rng.random(phase.shape) < unindexed] = 0
    quality = np.rint(spread(rng.uniform(80, 180, coarse)) + rng.normal(0, 6, phase.shape)).astype(np.float32)
    if hexagonal:
        phase[1::2, -1] = ABSENT
    points = int(np.count_nonzero(phase != ABSENT))
    step_y_um = step_um * 3**0.5 / 2 if hexagonal else step_um
    return EbsdMap(euler, phase, quality, IRON, step_um, step_y_um, hexagonal, points, points)


def assert_same_map(read, scan):
    """Equal within the rounding of a text export; phases are compared by name."""
    assert (read.phase.shape, read.hexagonal) == (scan.phase.shape, scan.hexagonal)
    np.testing.assert_allclose((read.step_x_um, read.step_y_um), (scan.step_x_um, scan.step_y_um), rtol=1e-4)
    np.testing.assert_array_equal(_phase_names(read), _phase_names(scan))
    measured = scan.phase != ABSENT
    indexed = measured & (scan.phase > 0)
    np.testing.assert_allclose(read.euler_rad[indexed], scan.euler_rad[indexed], atol=2e-5)
    np.testing.assert_array_equal(read.quality[measured], scan.quality[measured])


def _phase_names(scan):
    names = np.array(["unindexed", *(phase.name for phase in scan.phases), "absent"])
    return names[np.minimum(scan.phase, len(names) - 1)]


def assert_valid(scan):
    """Everything that EbsdMap promises."""
    arrays = [scan.euler_rad, scan.phase] + ([] if scan.quality is None else [scan.quality])
    assert all(array.flags.c_contiguous and np.isfinite(array).all() for array in arrays)
    assert [array.dtype for array in arrays] == [np.float32, np.uint8, np.float32][: len(arrays)]
    assert all(array.shape[:2] == scan.phase.shape for array in arrays)
    assert scan.euler_rad.shape == (*scan.phase.shape, 3)
    assert ((scan.phase <= len(scan.phases)) | (scan.phase == ABSENT)).all()
    assert np.count_nonzero(scan.phase != ABSENT) > 0
    assert scan.indexed_points <= scan.points <= scan.phase.size
    assert 0 < scan.point_area_um2 < np.inf
