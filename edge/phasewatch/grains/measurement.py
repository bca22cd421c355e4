"""From a map's points to its measured grains."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from phasewatch.errors import Refusal
from phasewatch.grains.adjacency import find_adjacency
from phasewatch.grains.boundaries import measure_boundaries
from phasewatch.grains.cleanup import clean_up
from phasewatch.grains.feature_names import FEATURE_VERSION
from phasewatch.grains.features import FeatureTable
from phasewatch.grains.grains import Grains
from phasewatch.grains.grid import Grid
from phasewatch.grains.interior import FILLED, measure_interiors
from phasewatch.grains.local_misorientation import local_misorientation
from phasewatch.grains.orientations import quaternion_planes, reduce_cubic
from phasewatch.grains.runs import runs_of
from phasewatch.grains.segmentation import segment
from phasewatch.grains.shape import measure_shapes
from phasewatch.grains.symmetry import Symmetries, symmetries_of
from phasewatch.grains.windows import summed_cells
from phasewatch.io.ebsd.ebsd_map import ABSENT, EbsdMap
from phasewatch.io.ebsd.iron import phases_with_role, role_of
from phasewatch.settings import Settings

_LARGEST_QUALITY = 1e30  # junk beyond this would overflow float32 sums


@dataclass(frozen=True)
class Measurement:
    scan: EbsdMap
    settings: Settings
    grains: Grains
    feature_version: int
    grains_min10: int
    """Before clean-up, like mean_kam_deg."""
    mean_kam_deg: float | None
    warnings: tuple[str, ...]


def measure(scan: EbsdMap, settings: Settings) -> Measurement:
    if scan.phase.min() == ABSENT:
        raise Refusal("The map has no measured point.")
    grid, angle_deg = _grid(scan), float(settings.grain_angle_deg)
    symmetries, planes, phase = _symmetries(scan, settings), quaternion_planes(scan.euler_rad), scan.phase
    local = local_misorientation(grid, planes, phase, symmetries, angle_deg)
    raw = segment(grid, local.links, phase)
    grains_min10, mean_kam_deg = int(np.count_nonzero(raw.points >= 10)), local.mean_kam_deg

    found = np.flatnonzero(np.bincount(raw.phase, minlength=1))
    is_ferritic = phases_with_role(scan.phases, settings, "bcc")
    if len(ferritic := found[is_ferritic[found]]) > 1:
        # Indexing cannot tell two bcc irons apart, and would scatter each grain over both.
        phase = np.where(is_ferritic[phase], np.uint8(ferritic[0]), phase)
        local = local_misorientation(grid, planes, phase, symmetries, angle_deg)
        raw = segment(grid, local.links, phase)

    quality, has_quality = _usable_quality(scan)
    planes = planes.reshape(4, -1)
    reduce_cubic(planes, phase, symmetries)
    regions = clean_up(grid, raw, planes, phase.reshape(-1), quality, symmetries, angle_deg)
    grain_map, kam_deg, close = (
        regions.grain_map,
        local.kam_deg.reshape(-1),
        local.close_neighbours.reshape(-1),
    )
    close[regions.filled], kam_deg[regions.filled] = FILLED, 0
    runs = runs_of(grid, grain_map, len(regions.phase))

    # With a grain for every few points, these arrays rival the map's own, so each goes once it is used.
    interior, orientation = measure_interiors(
        grid, runs, regions.phase, symmetries, planes, kam_deg, close, quality
    )
    cells = summed_cells(grid, grain_map, kam_deg, close, quality)
    del planes, local, kam_deg, close
    table = FeatureTable(runs.points, is_ferritic[regions.phase], interior)
    del interior
    table.add_shapes(measure_shapes(grid, runs, scan.step_y_um / scan.step_x_um), scan.point_area_um2, cells)
    adjacency, points = find_adjacency(grid, runs, grain_map), runs.points
    del runs, cells
    is_austenite = phases_with_role(scan.phases, settings, "fcc")[regions.phase]
    boundary, weights = measure_boundaries(
        adjacency, points, regions.phase, is_austenite, orientation, symmetries
    )
    table.add_boundaries(boundary, grid.hexagonal)
    del boundary, orientation
    table.add_neighbours(adjacency, weights)
    del adjacency, weights

    features = table.finish(has_quality, grid.hexagonal, angle_deg)
    grains = Grains(grain_map.reshape(phase.shape), regions.phase, points, features)
    unknown = [scan.phases[number - 1] for number in found]
    warnings = tuple(_how_to_map(phase.name) for phase in unknown if role_of(phase, settings.phases) is None)
    return Measurement(scan, settings, grains, FEATURE_VERSION, grains_min10, mean_kam_deg, warnings)


def with_current_features(stored: Measurement) -> Measurement:
    """Return the measurement, or one made again from its points if it is of an earlier FEATURE_VERSION."""
    return stored if stored.feature_version == FEATURE_VERSION else measure(stored.scan, stored.settings)


def kam_map_deg(scan: EbsdMap, settings: Settings) -> NDArray[np.float32]:
    """(rows, columns) KAM before clean-up, NaN where a point has no close neighbour."""
    grid, planes = _grid(scan), quaternion_planes(scan.euler_rad)
    local = local_misorientation(
        grid, planes, scan.phase, _symmetries(scan, settings), settings.grain_angle_deg
    )
    return np.where(local.close_neighbours > 0, local.kam_deg, np.float32(np.nan))


def _grid(scan: EbsdMap) -> Grid:
    rows, columns = scan.phase.shape
    return Grid(rows, columns, bool(scan.hexagonal))


def _symmetries(scan: EbsdMap, settings: Settings) -> Symmetries:
    """Iron is taken as cubic: martensite's c axis is indexed unreliably, which would split its grains."""
    is_other = phases_with_role(scan.phases, settings, "other")
    return symmetries_of(
        [p if is_other[n] else replace(p, laue="m-3m") for n, p in enumerate(scan.phases, 1)]
    )


def _usable_quality(scan: EbsdMap) -> tuple[NDArray[np.float32], bool]:
    """The flat channel and True, or ones and False if it is absent or constant."""
    if scan.quality is not None:
        quality = scan.quality.reshape(-1)
        measured = quality[scan.phase.reshape(-1) != ABSENT] if scan.phase.max() == ABSENT else quality
        lowest, highest = measured.min(), measured.max()
        if highest > max(lowest, 0):
            in_range = lowest >= 0 and highest <= _LARGEST_QUALITY
            return quality if in_range else quality.clip(0, _LARGEST_QUALITY), True
    return np.ones(scan.phase.size, np.float32), False


def _how_to_map(name: str) -> str:
    return (
        f'The phase "{name}" is not known to be bcc or fcc iron, so it counts as other. To map it, pass '
        f'--phase "{name}=bcc" (or fcc, or other), or set it under [analysis.phases] in the configuration.'
    )
