"""Quick valid maps, for tests that need any field at all."""

import numpy as np

from edge.scans.ebsd_map import ABSENT, EbsdMap, Phase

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
