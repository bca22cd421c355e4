"""A simulated EBSD scan of a steel whose constituents are known at every point."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage, special

from phasewatch.constituents.names import CONSTITUENTS, Constituent
from phasewatch.io.ebsd.ebsd_map import UNINDEXED, EbsdMap, Phase
from phasewatch.simulator import crystals
from phasewatch.simulator.microstructure import Microstructure, grow_microstructure
from phasewatch.simulator.patterns import Field, Keys, Patterns
from phasewatch.simulator.recipe import Instrument, Recipe

PHASES = (
    Phase("Iron bcc", "m-3m", (2.866,) * 3, 229, "Fe"),
    Phase("Iron fcc", "m-3m", (3.6,) * 3, 225, "Fe"),
)
_BCC, _FCC = 1, 2
_KAM_PER_SIGMA = 2.26  # the mean length of a difference of two normal 3-vectors


@dataclass(frozen=True)
class SimulatedMap:
    scan: EbsdMap
    truth: NDArray[np.uint8]
    """(rows, columns) Constituent values."""

    @property
    def percent(self) -> dict[str, float]:
        counts = np.bincount(self.truth.reshape(-1), minlength=len(CONSTITUENTS))
        return dict(zip(CONSTITUENTS, (100 * counts / self.truth.size).tolist(), strict=True))


def simulate(recipe: Recipe, instrument: Instrument, shape: tuple[int, int], seed: int) -> SimulatedMap:
    rng = np.random.default_rng(seed)
    patterns = Patterns(rng)
    rows, columns = np.indices(shape).reshape(2, -1)
    row_pitch = np.sqrt(3) / 2 if instrument.hexagonal else 1.0
    x, y = columns + 0.5 * instrument.hexagonal * (rows % 2), rows * row_pitch
    steel = grow_microstructure(recipe, x, y, patterns)
    brightness = _brightness(steel, instrument, x, y, shape, patterns)

    dimming = (steel.usual_brightness / brightness) ** instrument.noise_follows_quality
    noise_deg = instrument.angular_noise_deg * steel.noise_gain * dimming
    orientation = crystals.turned(
        steel.orientation, rng.standard_normal((3, len(x))) * noise_deg / _KAM_PER_SIGMA
    )
    phase = np.where(steel.constituent == Constituent.AUSTENITE, _FCC, _BCC).astype(np.uint8)
    lost = np.flatnonzero(_is_lost(steel, instrument, brightness, x, y, patterns))
    wild = lost[rng.random(len(lost)) < instrument.misindexed_share]
    phase[lost] = UNINDEXED
    phase[wild] = np.where(rng.random(len(wild)) < 0.15, _FCC, _BCC)
    orientation[:, wild] = crystals.random_orientations(rng, len(wild))
    # Indexing reports any of the equivalent orientations.
    euler_rad = crystals.euler_angles_rad(
        crystals.compose(orientation, crystals.CUBIC.take(rng.integers(24, size=len(x)), 1))
    )
    for _ in range(instrument.clean_up_passes):
        _copy_neighbours_into_gaps(phase, euler_rad, shape[1], rng)
    euler_rad[phase == UNINDEXED] = 0

    quality = None
    if instrument.gain is not None:
        shaded = brightness**instrument.contrast * np.exp(
            instrument.shading * patterns.waves(x, y, max(*shape, 150) / 1.5)
        )
        shaded += instrument.quality_noise * rng.standard_normal(len(x)) * np.sqrt(shaded)
        shaded[phase == UNINDEXED] *= not instrument.zero_where_lost
        quality = (instrument.gain * shaded.clip(0)).astype(np.float32).reshape(shape)
    scan = EbsdMap(
        euler_rad=euler_rad.reshape(*shape, 3),
        phase=phase.reshape(shape),
        quality=quality,
        phases=PHASES,
        step_x_um=instrument.step_um,
        step_y_um=float(instrument.step_um * row_pitch),
        hexagonal=instrument.hexagonal,
        points=len(x),
        stated_points=len(x),
    )
    return SimulatedMap(scan, steel.constituent.reshape(shape))


def _brightness(
    steel: Microstructure,
    instrument: Instrument,
    x: Field,
    y: Field,
    shape: tuple[int, int],
    patterns: Patterns,
) -> Field:
    """Pattern quality before the camera: overlapping patterns darken boundaries, and scratches their line."""
    rng = patterns.rng
    overlap = np.maximum(
        _on_boundary(steel.grain, shape), rng.uniform(0.1, 0.7) * _on_boundary(steel.lath, shape)
    )
    darkening = instrument.boundary_darkening * overlap * rng.uniform(0.4, 1.6, len(x))
    brightness = steel.brightness * np.exp(
        instrument.orientation_contrast * patterns.spread(steel.grain) - darkening
    )
    for _ in range(rng.poisson(instrument.scratches_per_100_points * max(shape) / 100)):
        normal, through = rng.uniform(0, np.pi), rng.integers(len(x))
        distance = (x - x[through]) * np.cos(normal) + (y - y[through]) * np.sin(normal)
        brightness[np.abs(distance) < rng.uniform(0.4, 1.5)] *= rng.uniform(0.4, 0.9)
    return ndimage.gaussian_filter(brightness.reshape(shape), instrument.blur_points).reshape(-1)


def _on_boundary(keys: Keys, shape: tuple[int, int]) -> Field:
    """1 where the point to the right or below differs, and a half on the other side of that boundary."""
    grid, edge = keys.reshape(shape), np.zeros(shape)
    sideways, downwards = grid[:, 1:] != grid[:, :-1], grid[1:] != grid[:-1]
    edge[:, 1:][sideways] = edge[1:][downwards] = 0.5
    edge[:, :-1][sideways] = edge[:-1][downwards] = 1
    return edge.reshape(-1)


def _is_lost(
    steel: Microstructure, instrument: Instrument, brightness: Field, x: Field, y: Field, patterns: Patterns
) -> NDArray[np.bool_]:
    chance = instrument.lost_anywhere + special.expit((instrument.lost_below - brightness) / 0.07)
    lost = patterns.rng.random(len(x)) < chance
    martensite = np.flatnonzero(steel.constituent == Constituent.MARTENSITE)
    score = patterns.waves(x[martensite], y[martensite], instrument.lost_patch_points or 0.5)
    lost[martensite[np.argsort(score)[: round(instrument.lost_martensite * len(martensite))]]] = True
    return lost


def _copy_neighbours_into_gaps(
    phase: NDArray[np.uint8], euler_rad: NDArray[np.float32], columns: int, rng: np.random.Generator
) -> None:
    gaps = np.flatnonzero(phase == UNINDEXED)
    donors = (gaps + rng.choice([-1, 1, -columns, columns], len(gaps))).clip(0, len(phase) - 1)
    phase[gaps], euler_rad[gaps] = phase[donors], euler_rad[donors]
