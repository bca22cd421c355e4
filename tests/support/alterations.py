"""The same steel as another instrument or another export would show it."""

from dataclasses import replace

import numpy as np

from phasewatch.grains.measurement import measure
from phasewatch.io.ebsd.ebsd_map import ABSENT, UNINDEXED


def taken(scan, index, **changes):
    arrays = {name: getattr(scan, name)[index].copy() for name in ("euler_rad", "phase", "quality")}
    return replace(scan, **arrays, **changes)


def every_nth(scan, n):
    """The even rows of a hexagonal grid form a rectangular one."""
    steps = {"step_x_um": n * scan.step_x_um, "step_y_um": n * scan.step_y_um}
    return taken(scan, np.s_[::n, ::n], **steps, hexagonal=scan.hexagonal and n % 2 == 1)


def resampled(scan, factor):
    """To a finer step, by the nearest point."""
    rows, columns = ((np.arange(int(size * factor)) / factor).astype(int) for size in scan.phase.shape)
    steps = {"step_x_um": scan.step_x_um / factor, "step_y_um": scan.step_y_um / factor}
    return taken(scan, np.ix_(rows, columns), **steps)


def with_boundary_points_lost(scan, settings, share=1 / 3):
    grain_map = measure(scan, settings).grains.grain_map
    sideways, downwards = grain_map[:, 1:] != grain_map[:, :-1], grain_map[1:] != grain_map[:-1]
    on_boundary = np.zeros(grain_map.shape, bool)
    on_boundary[:, 1:][sideways] = on_boundary[:, :-1][sideways] = True
    on_boundary[1:][downwards] = on_boundary[:-1][downwards] = True
    lost = on_boundary & (scan.phase != ABSENT) & (np.random.default_rng(0).random(grain_map.shape) < share)
    return replace(scan, phase=np.where(lost, np.uint8(UNINDEXED), scan.phase))
