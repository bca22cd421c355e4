"""Inverse pole figure colours: which crystal direction points out of the surface."""

import numpy as np
from numpy.typing import NDArray

from phasewatch.io.ebsd.ebsd_map import Laue
from phasewatch.rendering.colours import Rgb

# A lower group borrows the key of a higher one that contains it, so equivalent orientations still match.
_AXIS_ORDER = {"-1": 2, "2/m": 2, "mmm": 2, "4/m": 4, "4/mmm": 4, "-3": 6, "-3m": 6, "6/m": 6, "6/mmm": 6}


def surface_normals(euler_rad: NDArray[np.float32]) -> NDArray[np.float32]:
    """The sample's z axis in crystal coordinates, from Bunge angles."""
    tilt, spin = euler_rad[..., 1], euler_rad[..., 2]
    return np.stack([np.sin(tilt) * np.sin(spin), np.sin(tilt) * np.cos(spin), np.cos(tilt)], axis=-1)


def direction_colours(directions: NDArray[np.floating], laue: Laue) -> Rgb:
    """Cubic: red 001, green 101, blue 111. Otherwise red along z, green along x, blue at the next mirror."""
    if laue in _AXIS_ORDER:
        x, y, z = np.moveaxis(directions, -1, 0)
        sector = np.pi / _AXIS_ORDER[laue]
        turned = 1 - np.abs(np.arctan2(y, x) / sector % 2 - 1)
        weights = [np.abs(z), np.hypot(x, y) * (1 - turned), np.hypot(x, y) * turned]
    else:
        small, middle, large = np.moveaxis(np.sort(np.abs(directions), axis=-1), -1, 0)
        weights = [large - middle, 2**0.5 * (middle - small), 3**0.5 * small]
    stacked = np.stack(weights, axis=-1)
    return np.round(255 * np.sqrt(stacked / stacked.max(axis=-1, keepdims=True))).astype(np.uint8)


def cubic_key(size_px: int) -> NDArray[np.uint8]:
    """The standard triangle in stereographic projection, as RGBA, with 001 at the bottom left."""
    u, v = np.meshgrid(*[np.linspace(0, 2**0.5 - 1, size_px)] * 2)
    x, y, z = 2 * u, 2 * v, 1 - u * u - v * v
    colours = direction_colours(np.stack([x, y, z], axis=-1), "m-3m")
    return np.dstack([colours, 255 * ((y <= x) & (x <= z))]).astype(np.uint8)[::-1]
