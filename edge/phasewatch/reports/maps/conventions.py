"""Restating Euler angles for another vendor's format, so that they mean the same orientations there."""

import warnings
from dataclasses import replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from phasewatch.io.ebsd.ebsd_map import EbsdMap
from phasewatch.io.ebsd.frames import euler_to_map
from phasewatch.io.ebsd.text_headers import HEXAGONAL_AXES

TextFormat = Literal["ctf", "ang"]


def angles_for(scan: EbsdMap, target: TextFormat) -> NDArray[np.float32]:
    """Give the (rows, columns, 3) Bunge angles in radians as a file of the target format states them."""
    euler_rad = scan.euler_rad.copy()
    turn = _usual_frame(scan, target).T @ euler_to_map(scan)
    if not np.allclose(turn, np.eye(3), atol=1e-6) and surface_deg(scan, target) == (0, 0, 0):
        _turn(euler_rad, turn)

    # With hexagonal axes, EDAX lays the crystal's x along a, and Oxford and Bruker lay it along a*.
    from_edax = np.allclose(_usual_frame(scan, scan.file_format), _usual_frame(scan, "ang"))
    if from_edax != (target == "ang"):
        numbers = [number for number, phase in enumerate(scan.phases, 1) if phase.laue in HEXAGONAL_AXES]
        own = np.isin(scan.phase, numbers)
        euler_rad[own, 2] = (euler_rad[own, 2] + np.radians(30 if from_edax else -30)) % (2 * np.pi)
    return euler_rad


def surface_deg(scan: EbsdMap, target: TextFormat = "ctf") -> tuple[float, float, float]:
    """Give the tilted acquisition surface that a .ctf states again, so that its angles need not change."""
    surface = Rotation.from_matrix(euler_to_map(scan).T @ _usual_frame(scan, "ctf"))
    if not (scan.file_format == target == "ctf") or surface.magnitude() < 1e-6:
        return 0, 0, 0
    first, tilt, second = np.degrees(_bunge_rad(surface)).round(4).tolist()
    if tilt == 0:
        return 0, 0, first + second
    return (0, tilt, second) if first == 0 else (0, -tilt, second + 180) if abs(first) == 180 else (0, 0, 0)


def _turn(euler_rad: NDArray[np.float32], turn: NDArray[np.float64]) -> None:
    if turn[2, 2] > 1 - 1e-12:  # the usual case, and a hundred times as fast
        euler_rad[..., 0] += np.arctan2(turn[1, 0], turn[0, 0])
    else:
        turned = Rotation.from_matrix(turn) * Rotation.from_euler("ZXZ", euler_rad.reshape(-1, 3))
        euler_rad[:] = _bunge_rad(turned).reshape(euler_rad.shape)
    euler_rad %= 2 * np.pi


def _bunge_rad(rotation: Rotation) -> NDArray[np.float64]:
    with warnings.catch_warnings(action="ignore"):  # without a tilt, SciPy says that it chose the third angle
        return rotation.as_euler("ZXZ")


def _usual_frame(scan: EbsdMap, file_format: str) -> NDArray[np.float64]:
    return euler_to_map(replace(scan, file_format=file_format, euler_to_map_deg=None))
