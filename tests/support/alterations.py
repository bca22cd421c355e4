"""The same steel as another instrument or another export would show it."""

from dataclasses import replace

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from phasewatch.grains.measurement import measure
from phasewatch.grains.orientations import euler_angles_rad, quaternion_planes, reduce_cubic
from phasewatch.grains.symmetry import symmetries_of
from phasewatch.io.ebsd.ebsd_map import ABSENT, UNINDEXED
from phasewatch.io.ebsd.text_headers import positions_um
from phasewatch.settings import Settings


def taken(scan, index, **changes):
    arrays = {name: getattr(scan, name) for name in ("euler_rad", "phase", "quality")}
    arrays = {name: array[index].copy() for name, array in arrays.items() if array is not None}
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


def interpolated(scan, factor):
    """To a finer step, linearly. A point near a boundary takes the nearest measured orientation."""
    planes = quaternion_planes(scan.euler_rad)
    reduce_cubic(planes, scan.phase, symmetries_of(scan.phases))
    nearest = planes.repeat(factor, 1).repeat(factor, 2)
    *blended, quality = (
        ndimage.zoom(each, factor, order=1, mode="nearest", grid_mode=True)
        for each in (*planes, scan.quality)
    )
    planes = np.where(np.linalg.norm(blended - nearest, axis=0) < 0.02, blended, nearest)
    euler_rad = euler_angles_rad(planes.reshape(4, -1)).reshape(*quality.shape, 3)
    return replace(resampled(scan, factor), euler_rad=np.float32(euler_rad), quality=quality)


def with_boundary_points_lost(scan, settings, share=1 / 3):
    grain_map = measure(scan, settings).grains.grain_map
    sideways, downwards = grain_map[:, 1:] != grain_map[:, :-1], grain_map[1:] != grain_map[:-1]
    on_boundary = np.zeros(grain_map.shape, bool)
    on_boundary[:, 1:][sideways] = on_boundary[:, :-1][sideways] = True
    on_boundary[1:][downwards] = on_boundary[:-1][downwards] = True
    lost = on_boundary & (scan.phase != ABSENT) & (np.random.default_rng(0).random(grain_map.shape) < share)
    return replace(scan, phase=np.where(lost, np.uint8(UNINDEXED), scan.phase))


def cut(scan, *index):
    """A part of the map, as a complete scan of its own."""
    points = scan.phase[index].size
    return taken(scan, index, points=points, stated_points=points)


def cleaned(scan):
    fill = scan.phase == 0
    euler = np.where(fill[..., None], np.roll(scan.euler_rad, 1, axis=1), scan.euler_rad)
    return replace(scan, euler_rad=euler, phase=np.where(fill, np.roll(scan.phase, 1, axis=1), scan.phase))


def without_fcc(scan):
    return replace(scan, phase=np.where(scan.phase == 2, np.uint8(0), scan.phase))


def indexed_without_fcc(scan):
    """fcc is not in the phase list either."""
    phase = without_fcc(scan).phase
    moves_up = (phase > 2) & (phase != ABSENT)
    return replace(scan, phase=phase - moves_up, phases=scan.phases[:1] + scan.phases[2:])


def in_other_frames(scan):
    rotations = Rotation.from_euler("ZXZ", scan.euler_rad.reshape(-1, 3))
    equivalents = Rotation.create_group("O")[np.random.default_rng(0).integers(24, size=len(rotations))]
    turned = Rotation.from_euler("xz", [180, 90], degrees=True) * rotations * equivalents
    euler = turned.as_euler("ZXZ").astype(np.float32).reshape(scan.euler_rad.shape)
    return replace(scan, euler_rad=np.ascontiguousarray(euler))


def scanned_again(scan, seed=0, noise_deg=0.2, quality_noise=2):
    """The same area with new noise, much less of it than a real second scan has."""
    rng = np.random.default_rng([seed, 1])
    euler = np.abs(scan.euler_rad + rng.normal(0, np.radians(noise_deg), scan.euler_rad.shape))
    quality = scan.quality
    if quality is not None:
        quality = np.float32(np.rint(quality + rng.normal(0, quality_noise, quality.shape)))
    return replace(scan, euler_rad=np.float32(euler), quality=quality)


def another_field(scan, number):
    """A map of the same structure that is no relative: each grain is turned by its own angle."""
    turned = replace(scan, euler_rad=scan.euler_rad.copy())
    grain_map = measure(scan, Settings()).grains.grain_map
    turns_rad = np.random.default_rng(number).uniform(0, 2 * np.pi, grain_map.max() + 1)
    turned.euler_rad[..., 0] = (turned.euler_rad[..., 0] + turns_rad[grain_map]) % (2 * np.pi)
    return scanned_again(turned, number, noise_deg=0.1) if number else scan


def on_square_grid(scan, factor, turn_deg=0):
    """Each point of a finer square grid takes the nearest measured point, as converters do it."""
    rows, columns = scan.phase.shape
    x, y = np.broadcast_arrays(*positions_um(scan))
    step = scan.step_x_um / factor
    fine = np.stack(np.meshgrid(np.arange(0, x.max(), step), np.arange(0, y.max(), step)), -1)
    middle, (cos, sin) = fine.mean((0, 1)), (np.cos(np.radians(turn_deg)), np.sin(np.radians(turn_deg)))
    fine = (fine - middle) @ np.array([[cos, sin], [-sin, cos]]) + middle
    distance, nearest = KDTree(np.stack([x.ravel(), y.ravel()], 1)).query(fine)
    square = taken(
        scan, np.unravel_index(nearest, (rows, columns)), step_x_um=step, step_y_um=step, hexagonal=False
    )
    square.phase[distance > scan.step_x_um] = ABSENT
    return square


def dimmed(scan, gain):
    """gain broadcasts to the map's shape."""
    return replace(scan, quality=np.rint(scan.quality * gain).astype(np.float32))


def with_lost(scan, is_lost, gain=0.55, noise=False):
    """With noise, the lost points are indexed at random, as by a program that solves every pattern."""
    is_lost = np.broadcast_to(is_lost, scan.phase.shape)
    wild = np.random.default_rng(0).uniform(0, np.pi, scan.euler_rad.shape).astype(np.float32)
    return replace(
        dimmed(scan, np.where(is_lost, gain, 1)),
        phase=np.where(is_lost, np.uint8(noise), scan.phase),
        euler_rad=np.where(is_lost[..., None], wild, scan.euler_rad),
    )


def turned_scan(scan, angle_deg, seed=0, shape=None, shift=(0, 0), grid=True, orientations=True, **noise):
    """A new scan of the middle of a map after the specimen was turned. shape and shift are in points.

    What falls outside the map is absent, so give a smaller shape for a full rectangle.
    """
    rows, columns, inside = turned_points(scan, angle_deg * grid, shape, shift)
    turned = taken(scan, (rows, columns), points=int(inside.sum()), stated_points=None)
    turned.phase[~inside] = ABSENT
    if orientations:
        turned.euler_rad[..., 0] = (turned.euler_rad[..., 0] - np.radians(angle_deg)) % (2 * np.pi)
    return scanned_again(turned, seed, **noise)


def turned_points(scan, angle_deg, shape=None, shift=(0, 0)):
    """The row and column of the map that each point of a turned scan falls on, and whether it is inside."""
    shape, own, pitch = shape or scan.phase.shape, scan.phase.shape, scan.step_y_um / scan.step_x_um
    rows, columns = np.indices(shape)
    x = columns + scan.hexagonal * (rows % 2) / 2 - (shape[1] - 1) / 2
    at = (x + 1j * pitch * (rows - (shape[0] - 1) / 2)) * np.exp(1j * np.radians(angle_deg))
    rows = np.floor(at.imag / pitch + own[0] / 2 + shift[0] + 1e-6).astype(int)
    columns = np.floor(at.real + own[1] / 2 + shift[1] - scan.hexagonal * (rows % 2) / 2 + 1e-6).astype(int)
    inside = (rows >= 0) & (rows < own[0]) & (columns >= 0) & (columns < own[1])
    return rows.clip(0, own[0] - 1), columns.clip(0, own[1] - 1), inside
