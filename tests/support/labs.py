"""A small lab whose figures do not depend on the labeler: its maps are austenite and nickel in stripes."""

from dataclasses import replace

import numpy as np

from phasewatch.io.ebsd.ebsd_map import Phase
from phasewatch.io.sem.sem_image import SemImage
from phasewatch.sheet.pairs import row_from_pairs
from phasewatch.sheet.row import SampleRow
from phasewatch.store.writing.store import WritableStore
from tests.support.maps import patchwork
from tests.support.stores import add_scan, add_sheet

AWKWARD_NAMES = ("<script>", "[/x]", "=1+1", "../x")
PHASES = (Phase("Iron fcc", "m-3m", (3.6,) * 3, 225, "Fe"), Phase("Nickel", "m-3m", (3.52,) * 3, 225, "Ni"))


def striped(austenite_percent, seed, **changes):
    """40 rows of 100 points, in grains of 10 x 10 but where the phase changes, at a step of 0.5 µm."""
    rng = np.random.default_rng(seed)
    euler_rad = rng.uniform(0, np.pi, (4, 10, 3)).repeat(10, 0).repeat(10, 1).astype(np.float32)
    phase = np.tile(np.where(np.arange(100) < austenite_percent, 1, 2).astype(np.uint8), (40, 1))
    steps = {"step_x_um": 0.5, "step_y_um": 0.5}
    return replace(
        patchwork(40, 100, seed), euler_rad=euler_rad, phase=phase, phases=PHASES, **steps | changes
    )


def micrograph(seed=0):
    """Bright squares on a quarter of the area."""
    squares = (np.arange(256) // 16 % 2)[:, None] * (np.arange(320) // 16 % 2)
    noise = np.random.default_rng(seed).normal(0, 5, squares.shape)
    return SemImage((70 + 120 * squares + noise).astype(np.uint8), um_per_px=0.1)


def sheet_row(sample, *pairs):
    return row_from_pairs(pairs, SampleRow(sample=sample))


def striped_lab(folder):
    """coil-17 passes with 30.0 ± 3.9 % austenite. coil-9 has 60 and 70 %, a partial scan and an SEM image."""
    store = WritableStore(folder)
    add_sheet(store, [sheet_row("coil-17", "C=0.2", "Mn=1.5", "stress_mpa=300", "austenite_min=20")])
    add_scan(store, striped(60, 10), "coil-9/a.ctf")
    add_scan(store, striped(70, 11), "coil-9/b.ctf")
    add_scan(store, striped(80, 12, partial=True, stated_points=8000), "coil-9/cut.ctf")
    add_scan(store, micrograph(), "coil-9/etched.tif")
    for number, percent in enumerate((26, 28, 30, 32, 34), 1):
        add_scan(store, striped(percent, number), f"coil-17/map{number}.ctf")
    return store
