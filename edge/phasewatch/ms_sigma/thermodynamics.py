"""The closed form of van Bohemen and Morsdorf, Acta Materialia 125 (2017) 401, with a stress term."""

from math import e, hypot, sqrt
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from phasewatch.ms_sigma.specimen import Composition

ENTROPY_J_PER_MOL_K = 7.22
MOLAR_VOLUME_CM3 = 7.0

Size = TypeVar("Size", float, NDArray[np.floating[Any]])


def closed_form_ms_c(austenite: Composition, grain_um: float) -> float:
    """Give Ms without stress, for a composition in wt%."""
    wt = austenite.get
    c, mn, si, cr, ni, mo = wt("C", 0), wt("Mn", 0), wt("Si", 0), wt("Cr", 0), wt("Ni", 0), wt("Mo", 0)
    equal_energy_c = 718.3 - 291 * c - 24 * mn - 1.8 * si - 5.6 * cr - 18.4 * ni + 3.5 * mo
    friction = 670 * sqrt(c) + sqrt(195**2 * mn + 140**2 * si + 170**2 * cr + 5**2 * ni + 205**2 * mo)
    return equal_energy_c - (1015 + friction) / ENTROPY_J_PER_MOL_K - size_drop_k(grain_um)


def size_drop_k(grain_um: Size) -> Size:
    """Give how far Ms lies below that of a very coarse grain."""
    return (350 / grain_um**0.5 + 370 * e ** (-6 * grain_um / 11)) / ENTROPY_J_PER_MOL_K


def mechanical_work_j_per_mol(
    stress_mpa: float,
    molar_volume_cm3: float = MOLAR_VOLUME_CM3,
    shear: float = 0.20,
    dilatation: float = 0.04,
) -> float:
    """Give the work of an axial stress, tension positive, on the best plate (Patel and Cohen, 1953).

    Compression helps the shear too, and opposes only the dilatation, so both senses raise Ms.
    """
    return molar_volume_cm3 * (abs(stress_mpa) * hypot(shear, dilatation) + stress_mpa * dilatation) / 2


def stress_rise_k(stress_mpa: float) -> float:
    """Give the rise in Ms of the best-oriented grain under an axial stress, tension positive."""
    return mechanical_work_j_per_mol(stress_mpa) / ENTROPY_J_PER_MOL_K
