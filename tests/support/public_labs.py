"""The maps of simulated/ in the real-data folder, which come from a generator that is not ours."""

import numpy as np

from phasewatch.io.ebsd.ebsd_map import EbsdMap
from phasewatch.simulator.steel import PHASES, SimulatedMap


def public_lab(real_data, lab):
    """SimulatedMaps by name, for "lab1" or "lab2"."""
    maps = {}
    for path in sorted((real_data / "simulated").glob(f"{lab}-*.npz")):
        with np.load(path) as arrays:
            euler_rad = np.radians(np.moveaxis(arrays["euler_centideg"], 0, -1) / 100).astype(
                np.float32, order="C"
            )
            phase, quality, step_um = (
                arrays["phase"].astype(np.uint8),
                arrays["bc"].astype(np.float32),
                float(arrays["step_um"]),
            )
            scan = EbsdMap(
                euler_rad, phase, quality, PHASES, step_um, step_um, hexagonal=False, points=phase.size
            )
            maps[path.stem] = SimulatedMap(scan, arrays["truth"].astype(np.uint8))
    assert len(maps) == 9
    return maps
