"""The maps of simulated/ and hard/ in the real-data folder, which come from a generator that is not ours."""

import numpy as np

from phasewatch.constituents.names import NOT_STEEL
from phasewatch.io.ebsd.ebsd_map import EbsdMap
from phasewatch.simulator.steel import PHASES, SimulatedMap

ORDINARY_LABS = ("lab1", "lab2")
TROUBLED_LABS = ("coarse", "contrast", "dirty", "flat", "noisy", "strained", "tempered")


def public_lab(real_data, lab):
    """SimulatedMaps by name, for one of ORDINARY_LABS or TROUBLED_LABS."""
    maps = {}
    for path in sorted((real_data / ("simulated" if lab in ORDINARY_LABS else "hard")).glob(f"{lab}-*.npz")):
        with np.load(path) as arrays:
            euler_rad = np.radians(np.moveaxis(arrays["euler_centideg"], 0, -1) / 100).astype(
                np.float32, order="C"
            )
            phase, quality, step_um = (
                arrays["phase"].astype(np.uint8),
                arrays["bc"].astype(np.float32),
                float(arrays["step_um"]),
            )
            truth = arrays["truth"].astype(int)
            scan = EbsdMap(
                euler_rad, phase, quality, PHASES, step_um, step_um, hexagonal=False, points=phase.size
            )
            maps[path.stem] = SimulatedMap(scan, np.where(truth < 0, NOT_STEEL, truth).astype(np.uint8))
    assert len(maps) == (9 if lab in ORDINARY_LABS else 6)
    return maps
