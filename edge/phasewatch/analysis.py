"""One file in, one result out: the single path for the CLI, the API, the daemon and backfill."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from phasewatch.constituents.labeler import Labeler
from phasewatch.constituents.labelling import Labelling
from phasewatch.constituents.names import Constituent
from phasewatch.constituents.tally import rounded_percent
from phasewatch.grains.measurement import Measurement, measure
from phasewatch.io.ebsd.ebsd_map import EbsdMap
from phasewatch.io.read import read_scan
from phasewatch.io.sem.sem_image import SemImage
from phasewatch.settings import Settings

if TYPE_CHECKING:
    from phasewatch.io.sem.second_phase import SecondPhase

DEFAULT_SETTINGS = Settings()


@dataclass(frozen=True)
class EbsdAnalysis:
    measurement: Measurement
    labelling: Labelling
    seconds: float

    @property
    def percent(self) -> dict[str, float]:
        return self.labelling.tally(self.measurement.grains.points).percent

    @property
    def other_percent(self) -> dict[str, float]:
        """The area counted as other, by phase name."""
        grains, is_other = self.measurement.grains, self.labelling.label == Constituent.OTHER
        names = ["unindexed", *(phase.name for phase in self.measurement.scan.phases)]
        points = np.bincount(grains.phase[is_other], grains.points[is_other], len(names))
        itemised: dict[str, float] = {}
        for name, percent in zip(names, (100 * points / grains.points.sum()).tolist(), strict=True):
            if percent:
                itemised[name] = itemised.get(name, 0) + percent
        return itemised

    @property
    def warnings(self) -> list[str]:
        return [*self.measurement.scan.warnings, *self.measurement.warnings, *self.labelling.warnings]

    def record(self) -> dict[str, Any]:
        """The line of `analyze --json`, less the file's name."""
        measurement, scan = self.measurement, self.measurement.scan
        return {
            "kind": "ebsd",
            "state": "partial" if scan.partial else "complete",
            "points": scan.points,
            "indexed_points": scan.indexed_points,
            "step_um": round(scan.step_x_um, 6),
            "grains": len(measurement.grains.points),
            "grains_min10": measurement.grains_min10,
            "mean_kam_deg": None if measurement.mean_kam_deg is None else round(measurement.mean_kam_deg, 4),
            "percent": rounded_percent(self.percent),
            "other_percent": {name: round(percent, 2) for name, percent in self.other_percent.items()},
            "model": self.labelling.model,
            "warnings": self.warnings,
            "seconds": round(self.seconds, 4),
        }


@dataclass(frozen=True)
class SemAnalysis:
    micrograph: SemImage
    um_per_px: float | None
    """The picture's own scale, else the one that was given."""
    seconds: float

    @cached_property
    def second_phase(self) -> "SecondPhase | None":
        from phasewatch.io.sem.second_phase import segment  # SciPy would slow the start of every EBSD run

        return segment(self.micrograph, self.um_per_px)

    def record(self) -> dict[str, Any]:
        """The line of `analyze --json`, less the file's name. Ms^σ is left to whoever has the sheet."""
        return {
            "kind": "sem",
            "state": "complete",
            "um_per_px": self.um_per_px,
            "data_bar_rows": self.micrograph.data_bar_rows,
            "ms_sigma_c": None,
            "second_phase": self.second_phase and msgspec.to_builtins(self.second_phase.figures),
            "warnings": list(self.micrograph.warnings),
            "seconds": round(self.seconds, 4),
        }


def analyze_file(
    path: Path,
    labeler: Labeler,
    settings: Settings = DEFAULT_SETTINGS,
    um_per_px: float | None = None,
    on_read: Callable[[EbsdMap | SemImage], None] = lambda scan: None,
) -> EbsdAnalysis | SemAnalysis:
    """Read a file and analyse it. Raises Refusal for a file that cannot be used.

    um_per_px serves images that state no scale. on_read sees the scan before the analysis, and may refuse it.
    """
    started = time.perf_counter()
    scan = read_scan(path)
    on_read(scan)
    if isinstance(scan, EbsdMap):
        return analyze_map(scan, labeler, settings, started)
    return SemAnalysis(scan, scan.um_per_px or um_per_px, time.perf_counter() - started)


def analyze_map(
    scan: EbsdMap, labeler: Labeler, settings: Settings = DEFAULT_SETTINGS, started: float | None = None
) -> EbsdAnalysis:
    """started is the perf_counter time at which the file was opened."""
    started = time.perf_counter() if started is None else started
    measurement = measure(scan, settings)
    return EbsdAnalysis(measurement, labeler.label(measurement), time.perf_counter() - started)
