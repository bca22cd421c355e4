"""Grains to train on, and drawing them from simulated maps."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from phasewatch.constituents.labeler import label_by_phase
from phasewatch.constituents.names import BCC_CONSTITUENTS, CONSTITUENTS
from phasewatch.constituents.range_check import (
    IN_TRAINING,
    IN_USE,
    TRAINED_GRAIN_ANGLES_DEG,
    Limits,
    Regions,
    nameable,
)
from phasewatch.grains.grains import Grains
from phasewatch.grains.measurement import measure
from phasewatch.settings import Settings
from phasewatch.simulator.steel import simulate
from phasewatch.simulator.variety import random_instrument, random_recipe
from phasewatch_train.progress import Progress, quietly

CLASSES = len(BCC_CONSTITUENTS)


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
        """(fields, k) area-weighted sums of (n, k) values."""
        position = np.unique(self.field, return_inverse=True)[1]
        return np.stack([np.bincount(position, column * self.area) for column in values.T], 1)


def concatenate(tables: Sequence[GrainTable]) -> GrainTable:
    return GrainTable(
        *(np.concatenate([getattr(t, column.name) for t in tables]) for column in fields(GrainTable))
    )


def field_table(
    features: NDArray[np.float32],
    points: NDArray[np.int32],
    indexed_as: NDArray[np.uint8],
    field: int,
    most_grains: int,
    rng: np.random.Generator,
    known: NDArray[np.float32] | None = None,
    always: Sequence[int] = (),
    limits: Limits = IN_USE,
) -> GrainTable:
    """Up to most_grains regions drawn by area, and those in always. Empty if the map is out of range."""
    to_name, _ = nameable(Regions(features, points), indexed_as, limits)
    area = points * to_name / points.sum()
    if to_name.sum() > most_grains:
        marks = (np.arange(most_grains) + rng.random()) / most_grains * area.sum()
        drawn = np.searchsorted(np.cumsum(area), marks).clip(max=len(area) - 1)
        area = np.bincount(drawn, minlength=len(area)) * area.sum() / most_grains
    rows = np.flatnonzero(to_name & ((area > 0) | np.isin(np.arange(len(area)), always)))
    known = np.zeros((len(rows), CLASSES), np.float32) if known is None else known[rows]
    return GrainTable(
        features[rows], area[rows].astype(np.float32), known, np.full(len(rows), field, np.int32)
    )


def true_points(grains: Grains, truth: NDArray[np.uint8]) -> NDArray[np.int64]:
    """(regions, constituents): how many of each region's points truly are each constituent."""
    measured = grains.grain_map >= 0
    pairs = grains.grain_map[measured].astype(np.int64) * len(CONSTITUENTS) + truth[measured]
    return np.bincount(pairs, minlength=len(grains.points) * len(CONSTITUENTS)).reshape(-1, len(CONSTITUENTS))


def simulated_table(
    seed: int,
    maps: range,
    most_grains: int = 160,
    shape: tuple[int, int] | None = None,
    progress: Progress = quietly,
) -> GrainTable:
    """One small map for each number, each of another steel on another instrument."""
    tables = []
    for number in maps:
        tables.append(_simulated_field(seed, number, most_grains, shape))
        progress("Simulating", len(tables), len(maps))
    return concatenate(tables)


def _simulated_field(seed: int, number: int, most_grains: int, shape: tuple[int, int] | None) -> GrainTable:
    rng = np.random.default_rng([seed, number])
    rows, columns = shape or rng.integers(40, 190, 2).tolist()
    simulated = simulate(
        random_recipe(rng), random_instrument(rng), (rows, columns), int(rng.integers(1 << 62))
    )
    settings = Settings(rng.uniform(*TRAINED_GRAIN_ANGLES_DEG)) if rng.random() < 0.12 else Settings()
    grains = measure(simulated.scan, settings).grains
    counts = true_points(grains, simulated.truth)[:, :CLASSES]
    known = (counts / np.maximum(counts.sum(1, keepdims=True), 1)).astype(np.float32)
    indexed_as = label_by_phase(grains.phase, simulated.scan.phases, settings)
    table = field_table(
        grains.features, grains.points, indexed_as, number, most_grains, rng, known, limits=IN_TRAINING
    )
    return table[table.is_known]
