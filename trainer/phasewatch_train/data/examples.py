"""Grains to train on, and drawing them from simulated maps."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from phasewatch.constituents.names import BCC_CONSTITUENTS, CONSTITUENTS, NOT_STEEL
from phasewatch.constituents.naming import label_by_phase
from phasewatch.constituents.range_check import (
    IN_TRAINING,
    IN_USE,
    TRAINED_GRAIN_ANGLES_DEG,
    Limits,
    Regions,
    nameable,
)
from phasewatch.grains.features import Features
from phasewatch.grains.grains import Grains
from phasewatch.grains.measurement import Measurement, measure
from phasewatch.settings import Settings
from phasewatch.simulator.steel import simulate
from phasewatch.simulator.variety import random_instrument, random_recipe
from phasewatch_train.progress import Progress, quietly

CLASSES = len(BCC_CONSTITUENTS)
_TINY_SHARE, _TINY_SIDES = 0.06, (8, 40)


@dataclass(frozen=True)
class GrainTable:
    """Regions that the network has to name, from many fields."""

    features: NDArray[np.float32]
    """(n, len(FEATURE_NAMES))"""
    area: NDArray[np.float32]
    """(n,) the share of its field's area that each row stands for."""
    known: NDArray[np.float32]
    """(n, CLASSES) true shares of each bcc constituent, from simulation or a correction; zeros if unknown."""
    field: NDArray[np.int32]
    """(n,) which field each row is from."""

    def __len__(self) -> int:
        return len(self.area)

    def __getitem__(self, rows: NDArray) -> "GrainTable":
        return GrainTable(*(getattr(self, column.name)[rows] for column in fields(self)))

    @property
    def is_known(self) -> NDArray[np.bool_]:
        return self.known.sum(1) > 0

    def sums_by_field(self, values: NDArray) -> NDArray[np.float64]:
        """Sum (n, k) values over each field by area, as (fields, k)."""
        position = np.unique(self.field, return_inverse=True)[1]
        return np.stack([np.bincount(position, column * self.area) for column in values.T], 1)


def concatenate(tables: Sequence[GrainTable]) -> GrainTable:
    return GrainTable(
        *(np.concatenate([getattr(t, column.name) for t in tables]) for column in fields(GrainTable))
    )


def field_table(
    features: Features,
    points: NDArray[np.int32],
    indexed_as: NDArray[np.uint8],
    field: int,
    most_grains: int,
    rng: np.random.Generator,
    known: NDArray[np.float32] | None = None,
    always: Sequence[int] = (),
    limits: Limits = IN_USE,
) -> GrainTable:
    """Make a table of one field's regions to train on.

    Up to most_grains regions drawn by area, and those in always. Empty if the map is out of range.
    """
    to_name, _ = nameable(Regions(features, points), indexed_as, limits)
    area = points * to_name / points.sum()
    if to_name.sum() > most_grains:
        marks = (np.arange(most_grains) + rng.random()) / most_grains * area.sum()
        drawn = np.searchsorted(np.cumsum(area), marks).clip(max=len(area) - 1)
        area = np.bincount(drawn, minlength=len(area)) * area.sum() / most_grains
    rows = np.flatnonzero(to_name & ((area > 0) | np.isin(np.arange(len(area)), always)))
    known = np.zeros((len(rows), CLASSES), np.float32) if known is None else known[rows]
    return GrainTable(
        np.ascontiguousarray(features.table(rows)),
        area[rows].astype(np.float32),
        known,
        np.full(len(rows), field, np.int32),
    )


def true_points(grains: Grains, truth: NDArray[np.uint8]) -> NDArray[np.int64]:
    """Count each region's points by true constituent, as (regions, constituents). Only steel is counted."""
    measured = (grains.grain_map >= 0) & (truth != NOT_STEEL)
    pairs = grains.grain_map[measured].astype(np.int64) * len(CONSTITUENTS) + truth[measured]
    return np.bincount(pairs, minlength=len(grains.points) * len(CONSTITUENTS)).reshape(-1, len(CONSTITUENTS))


def simulated_table(
    seed: int,
    maps: range,
    most_grains: int = 120,
    sides: tuple[int, int] = (40, 190),
    progress: Progress = quietly,
) -> GrainTable:
    """Simulate one small map for each number, each of another steel on another instrument."""
    tables = []
    for number in maps:
        tables.append(_simulated_field(seed, number, most_grains, sides))
        progress("Simulating", len(tables), len(maps))
    return concatenate(tables)


def simulated_measurement(
    rng: np.random.Generator, sides: tuple[int, int] = (40, 190)
) -> tuple[Measurement, NDArray[np.uint8]]:
    """Measure a random steel on a random instrument, and give the truth of each point too.

    sides is the range of the map's rows and columns. A few maps are much smaller.
    """
    least, most = _TINY_SIDES if rng.random() < _TINY_SHARE else sides
    rows, columns = rng.integers(least, most, 2).tolist()
    simulated = simulate(
        random_recipe(rng), random_instrument(rng), (rows, columns), int(rng.integers(1 << 62))
    )
    settings = Settings(rng.uniform(*TRAINED_GRAIN_ANGLES_DEG)) if rng.random() < 0.12 else Settings()
    return measure(simulated.scan, settings), simulated.truth


def _simulated_field(seed: int, number: int, most_grains: int, sides: tuple[int, int]) -> GrainTable:
    rng = np.random.default_rng([seed, number])
    measurement, truth = simulated_measurement(rng, sides)
    grains = measurement.grains
    counts = true_points(grains, truth)[:, :CLASSES]
    known = (counts / np.maximum(counts.sum(1, keepdims=True), 1)).astype(np.float32)
    indexed_as = label_by_phase(grains.phase, measurement.scan.phases, measurement.settings)
    table = field_table(
        grains.by_name, grains.points, indexed_as, number, most_grains, rng, known, limits=IN_TRAINING
    )
    return table[table.is_known]
