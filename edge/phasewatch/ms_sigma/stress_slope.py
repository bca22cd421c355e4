"""How much an axial load raises the martensite start of one austenite crystal."""

from itertools import permutations, product

import numpy as np
from numpy.typing import NDArray

from phasewatch.ms_sigma.thermodynamics import ENTROPY_J_PER_MOL_K, MOLAR_VOLUME_CM3

# From the crystallography of twinned martensite at 1 % C: a shear of 0.20 and a dilatation of 0.04.
_HABIT_NORMAL = np.array([0.791, -0.169, 0.588])
_SHAPE_STRAIN = np.array([0.154, 0.037, -0.1285])
# Each of these is one of the 24 cubic rotations or its negative, which gives the same work.
_VARIANTS = np.array(
    [
        np.eye(3)[list(order)] * (1, *signs)
        for order in permutations(range(3))
        for signs in product((1, -1), repeat=2)
    ]
)
_NORMALS, _STRAINS = (np.float32(_VARIANTS @ vector) for vector in (_HABIT_NORMAL, _SHAPE_STRAIN))


def stress_slopes_k_per_mpa(loads: NDArray[np.floating], compression: bool) -> NDArray[np.float32]:
    """Give the rise in Ms per MPa for the best of the 24 martensite variants (Patel and Cohen, 1953).

    loads is (grains, 3): the unit load direction in each crystal's axes. The result is (grains,).
    """
    along = loads.T.astype(np.float32)
    strains = (_NORMALS @ along) * (_STRAINS @ along)
    best = -strains.min(axis=0) if compression else strains.max(axis=0)
    return best * np.float32(MOLAR_VOLUME_CM3 / ENTROPY_J_PER_MOL_K)


def mean_slope_k_per_mpa(compression: bool) -> float:
    """Give the mean of stress_slopes_k_per_mpa over random orientations."""
    return 0.063 if compression else 0.082
