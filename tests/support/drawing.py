"""Small maps drawn as text."""

import numpy as np
from scipy.spatial.transform import Rotation

from phasewatch.grains.feature_names import COLUMN
from phasewatch.grains.measurement import measure
from phasewatch.io.ebsd.ebsd_map import ABSENT, UNINDEXED, EbsdMap
from phasewatch.settings import Settings
from phasewatch.simulator.steel import PHASES


def about(axis, angle_deg):
    return Rotation.from_rotvec(np.array(axis) / np.linalg.norm(axis) * angle_deg, degrees=True)


# From a: b is 30 degrees, c 10, d 60 and e 43. Capitals are austenite.
TURNS = {
    "a": about([0, 0, 1], 0),
    "b": about([0, 0, 1], 30),
    "c": about([1, 0, 0], 10),
    "d": about([1, 1, 1], 60),
    "e": about([0, 1, 0], 43),
}
TILT = about([1, 2, 3], 40)


def cells(picture):
    return np.array([list(row) for row in picture.split()])


def drawn(picture, quality=None, twist_deg=0.0, hexagonal=False, step_um=0.5, phases=PHASES):
    """A dot is unindexed and an underscore was not measured. twist_deg turns each point about [001]."""
    letters = cells(picture)
    phase = np.select([letters == ".", letters == "_", np.char.isupper(letters)], [UNINDEXED, ABSENT, 2], 1)
    turns = Rotation.concatenate([TURNS.get(letter.lower(), TURNS["a"]) for letter in letters.ravel()])
    twists = Rotation.from_euler("z", np.broadcast_to(twist_deg, letters.shape).reshape(-1, 1), degrees=True)
    return EbsdMap(
        (TILT * turns * twists).as_euler("ZXZ").astype(np.float32).reshape(*letters.shape, 3).copy(),
        phase.astype(np.uint8),
        None if quality is None else np.array(quality, np.float32),
        phases,
        step_um,
        step_um * (np.sqrt(3) / 2 if hexagonal else 1),
        hexagonal,
        points=int((phase != ABSENT).sum()),
    )


def grains_of(scan, **settings):
    return measure(scan, Settings(**settings)).grains


def features_at(scan, row, column):
    grains = grains_of(scan)
    return {name: float(grains.features[grains.grain_map[row, column], at]) for name, at in COLUMN.items()}
