"""The width and the response to a load of each austenite grain in a map."""

import numpy as np
from numpy.typing import NDArray

from phasewatch.grains.mean_orientation import in_crystal_axes, mean_cubic_orientations
from phasewatch.grains.measurement import Measurement
from phasewatch.io.ebsd.frames import euler_to_map
from phasewatch.io.ebsd.iron import phases_with_role
from phasewatch.ms_sigma.austenite_summary import AusteniteGrains
from phasewatch.ms_sigma.load_direction import LoadDirection
from phasewatch.ms_sigma.stress_slope import mean_slope_k_per_mpa, stress_slopes_k_per_mpa


def austenite_grains(
    measurement: Measurement, is_austenite: NDArray[np.bool_], direction: LoadDirection
) -> AusteniteGrains:
    """Measure the regions that are named austenite; is_austenite is (regions,).

    A region that a user named austenite, but that is not indexed as fcc, gets the mean orientation effect.
    """
    scan, grains = measurement.scan, measurement.grains
    region = np.flatnonzero(is_austenite)
    is_fcc = phases_with_role(scan.phases, measurement.settings, "fcc")[grains.phase[region]]
    slope = np.full(len(region), mean_slope_k_per_mpa(direction.compression), np.float32)
    if is_fcc.any():
        orientations = mean_cubic_orientations(scan, grains, region[is_fcc])
        loads = in_crystal_axes(orientations, euler_to_map(scan).T @ direction.vector)
        slope[is_fcc] = stress_slopes_k_per_mpa(loads, direction.compression)
    return AusteniteGrains(
        region,
        grains.points[region],
        grains.by_name["width_points"][region] * np.float32(scan.step_x_um),
        grains.by_name["aspect_ratio"][region],
        slope,
        scan.step_x_um,
        scan.point_area_um2,
    )
