"""A map's landmarks: places whose key is found again wherever another map shows the same area.

There are three kinds. The noise around a peak of the quality survives re-indexing and another sample frame.
A point's exact orientation survives the loss of the quality. A pair of grains survives a new acquisition.
Each kind keeps the landmarks with the least hashes, so that a part of a map keeps those that the whole does.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint64 as u64
from numpy.typing import NDArray

from phasewatch.grains.measurement import grid_of, kam_map_deg
from phasewatch.grains.orientations import quaternion_planes, reduce_cubic
from phasewatch.grains.runs import Runs, runs_of
from phasewatch.grains.symmetry import symmetries_of
from phasewatch.io.ebsd.ebsd_map import ABSENT, UNINDEXED, EbsdMap, Phase
from phasewatch.kernels import inline, kernel
from phasewatch.settings import Settings

LANDMARK = np.dtype([("key", "<u4"), ("y_um", "<f4"), ("x_um", "<f4")])
MOST_SOUGHT = 4096
FEWEST_KEPT, MOST_KEPT, POINTS_PER_KEPT = 64, 512, 8000
"""All for each kind. A new map seeks more landmarks than a stored one keeps, so that it finds its tiles."""
EULER_CELL_RAD = np.radians(0.05)
GRAIN_CELL_RAD = np.radians(4.0)
SMALLEST_GRAIN_POINTS = 6
CUBIC = symmetries_of([Phase("any", "m-3m")])

# Even offsets only: the rows of a hexagonal grid then keep their relative shift when the map is flipped.
_AROUND = np.array([(y, x) for y in range(-4, 5, 2) for x in range(-4, 5, 2) if y or x])
_TURNED = np.array(
    [_AROUND[:, ::swap] * (down, across) for swap in (1, -1) for down in (1, -1) for across in (1, -1)]
)
_COMPARED = np.array([(at % 24, (at + (7, 11)[at // 24]) % 24) for at in range(40)])
_HASHED_AT_ONCE = 2048

Found = tuple[NDArray[u64], NDArray[Any], NDArray[Any]]
"""Hashes, rows and columns."""


class Landmarks(NamedTuple):
    sought: NDArray[np.void]
    kept: NDArray[np.void]
    """Both of dtype LANDMARK."""


def find_landmarks(scan: EbsdMap, grain_map: NDArray[np.int32]) -> Landmarks:
    """Find the landmarks of a map, whose (rows, columns) grain numbers are given."""
    kept = int(np.clip(scan.phase.size // POINTS_PER_KEPT, FEWEST_KEPT, MOST_KEPT))
    kinds = [
        _least(found, scan)
        for found in (
            _noise_peaks(scan),
            _exact_points(scan),
            _first_point(scan),
            _grain_pairs(scan, grain_map),
        )
    ]
    return Landmarks(np.concatenate(kinds), np.concatenate([kind[:kept] for kind in kinds]))


def has_noise(quality: NDArray[np.float32] | None) -> bool:
    """Tell a measured quality from an absent or constant one, or from plain shading."""
    if quality is None or min(quality.shape) < 3:
        return False
    step = max(1, int(np.sqrt(quality.size / 2000)))
    middle = quality[1:-1:step, 1:-1:step]
    above, below = quality[:-2:step, 1:-1:step], quality[2::step, 1:-1:step]
    left, right = quality[1:-1:step, :-2:step], quality[1:-1:step, 2::step]
    peaks = (middle > np.maximum(above, below)).sum(), (middle > np.maximum(left, right)).sum()
    return bool(min(peaks) > 0.04 * np.count_nonzero(middle))


def _least(found: Found, scan: EbsdMap) -> NDArray[np.void]:
    hashes, rows, columns = found
    if len(hashes) > 4 * MOST_SOUGHT:
        low = np.flatnonzero(hashes < u64(2**64 * 2 * MOST_SOUGHT // len(hashes)))
        hashes, rows, columns = hashes[low], rows[low], columns[low]
    first = np.unique(hashes, return_index=True)[1][:MOST_SOUGHT]
    landmarks = np.empty(len(first), LANDMARK)
    landmarks["key"] = hashes[first].astype(np.uint32)
    landmarks["y_um"] = rows[first] * scan.step_y_um
    landmarks["x_um"] = (columns[first] + scan.hexagonal * (rows[first] % 2) / 2) * scan.step_x_um
    return landmarks


def _noise_peaks(scan: EbsdMap) -> Found:
    noise = scan.quality if has_noise(scan.quality) else np.nan_to_num(kam_map_deg(scan, Settings()))
    hashes, points = _peak_hashes(noise, _TURNED, _COMPARED)
    return hashes, *np.divmod(points, scan.phase.shape[1])


def _exact_points(scan: EbsdMap) -> Found:
    hashes, points = _point_hashes(scan.euler_rad.reshape(-1), scan.phase.reshape(-1))
    return hashes, *np.divmod(points, scan.phase.shape[1])


def _first_point(scan: EbsdMap) -> Found:
    """Three landmarks in one place, so that a map too small or too plain for the others is still found."""
    indexed = (scan.phase[:8] != UNINDEXED) & (scan.phase[:8] != ABSENT)
    row, column = np.unravel_index(indexed.argmax(), indexed.shape)
    cells = np.floor(scan.euler_rad[row, column] / EULER_CELL_RAD + 0.37)
    facts = [[*cells, scan.phase.shape[1], column, copy] for copy in range(3 * indexed.any())]
    return _hash_rows(np.array(facts, np.int64).reshape(-1, 6)), np.full(3, row), np.full(3, column)


def _grain_pairs(scan: EbsdMap, grain_map: NDArray[np.int32]) -> Found:
    """Key each grain by its orientation and that of its largest neighbour, and place it at its centre."""
    runs = runs_of(grid_of(scan), grain_map.reshape(-1), int(grain_map.max()) + 1)
    points, (centres, inner) = runs.points, _locate_grains(runs, scan.phase)
    neighbour = _largest_neighbours(grain_map, points * (inner >= 0))
    grains = np.flatnonzero((points >= SMALLEST_GRAIN_POINTS) & (inner >= 0) & (neighbour >= 0))
    grains = grains[np.argsort(-points[grains], kind="stable")[: 2 * MOST_SOUGHT]]
    pairs = np.stack([inner[grains], inner[neighbour[grains]]])
    planes = quaternion_planes(scan.euler_rad.reshape(-1, 3)[pairs]).reshape(4, -1)
    reduce_cubic(planes, np.ones(pairs.shape, np.uint8), CUBIC)
    cells = np.rint(2 * planes[1:] * np.sign(planes[0]) / GRAIN_CELL_RAD).astype(np.int64)
    hashes = _hash_rows(np.ascontiguousarray(cells.reshape(6, len(grains)).T))
    return hashes, np.rint(centres[grains, 0]), centres[grains, 1]


@inline
def _mix(state: u64, value: int) -> u64:
    """One round of the SplitMix64 hash (Steele, Lea and Flood 2014)."""
    state = (state ^ u64(value)) + u64(0x9E3779B97F4A7C15)
    state = (state ^ (state >> u64(30))) * u64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> u64(27))) * u64(0x94D049BB133111EB)
    return state ^ (state >> u64(31))


@inline
def _where(marks: NDArray[np.bool_], places: NDArray[np.int64]) -> int:
    """Write and count the marked places, with no branch that the processor could guess wrong."""
    count = 0
    for place in range(len(marks)):
        places[u64(count)] = place
        count += marks[place]
    return count


@kernel
def _hash_rows(values: NDArray[np.int64]) -> NDArray[u64]:
    hashes = np.empty(len(values), u64)
    for row in range(len(values)):
        state = u64(0)
        for value in values[row]:
            state = _mix(state, value)
        hashes[row] = state
    return hashes


@kernel
def _peak_hashes(
    noise: NDArray[np.float32], turned: NDArray[np.int64], compared: NDArray[np.int64]
) -> tuple[NDArray[u64], NDArray[np.int64]]:
    """Hash the order of the values around each local peak, read in a direction that the values choose."""
    rows, columns = noise.shape
    hashes, points = np.empty(noise.size // 9 + 1, u64), np.empty(noise.size // 9 + 1, np.int64)
    highest, around, count = np.empty(columns, np.float32), np.empty(24, np.float32), 0
    is_peak, peaks = np.zeros(columns, np.bool_), np.empty(columns, np.int64)
    for y in range(4, rows - 4):
        a, b, c, d, e = noise[y - 4], noise[y - 2], noise[y], noise[y + 2], noise[y + 4]
        for x in range(columns):
            highest[x] = max(max(a[x], b[x]), max(d[x], e[x]))
        for left in range(columns - 8):
            rival = highest[left + 4]
            for near in (0, 2, 6, 8):
                rival = max(rival, max(highest[u64(left + near)], c[u64(left + near)]))
            is_peak[left + 4] = not c[left + 4] <= rival
        for x in peaks[: _where(is_peak, peaks)]:
            turn, top = 0, -np.inf
            for each in range(8):
                value = noise[y + turned[each, 1, 0], x + turned[each, 1, 1]]
                if value > top:
                    turn, top = each, value
            for at in range(24):
                around[at] = noise[y + turned[turn, at, 0], x + turned[turn, at, 1]]
            bits = 0
            for pair in range(len(compared)):
                bits = 2 * bits + (around[compared[pair, 0]] > around[compared[pair, 1]])
            hashes[count], points[count] = _mix(u64(1), bits), y * columns + x
            count += 1
    return hashes[:count], points[:count]


@kernel
def _point_hashes(
    euler_rad: NDArray[np.float32], phase: NDArray[np.uint8]
) -> tuple[NDArray[u64], NDArray[np.int64]]:
    """Hash each indexed point's Euler angles, and keep the hashes that are likely to be among the least."""
    limit = u64(2.0**63 * min(1.99, 3 * MOST_SOUGHT / len(phase)))
    hashes, points, count = np.empty(4 * MOST_SOUGHT, u64), np.empty(4 * MOST_SOUGHT, np.int64), 0
    found = np.empty(_HASHED_AT_ONCE, u64)
    for start in range(0, len(phase), _HASHED_AT_ONCE):
        angles = euler_rad[3 * start : 3 * (start + _HASHED_AT_ONCE)]
        for at in range(len(angles) // 3):
            cells = 0
            for angle in range(3):  # the shift keeps rounded angles away from the cells' edges
                cells = (cells << 16) + int(angles[u64(3 * at + angle)] * (1 / EULER_CELL_RAD) + 0.37)
            found[at] = _mix(u64(2), cells)
        for at in range(len(angles) // 3):
            wanted = found[at] < limit and UNINDEXED < phase[start + at] < ABSENT and count < len(hashes)
            if wanted and (count == 0 or found[at] != hashes[count - 1]):
                hashes[count], points[count] = found[at], start + at
                count += 1
    return hashes[:count], points[:count]


@kernel
def _locate_grains(runs: Runs, phase: NDArray[np.uint8]) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """Give each grain's centre, and an indexed point well inside it; -1 for none."""
    centres, inner = np.zeros((len(runs.points), 2)), np.full(len(runs.points), -1)
    for grain in range(len(runs.points)):
        longest = 0
        for run in range(runs.first[grain], runs.first[grain + 1]):
            y, start, end = runs.spans[run, 0], runs.spans[run, 1], runs.spans[run, 2]
            length, middle = end - start, (start + end - 1) // 2
            centres[grain, 0] += length * y
            centres[grain, 1] += length * (start + end - 1) / 2
            if length > longest and phase[y, middle] != UNINDEXED:
                longest, inner[grain] = length, y * phase.shape[1] + middle
        centres[grain, 0] /= max(runs.points[grain], 1)
        centres[grain, 1] /= max(runs.points[grain], 1)
    return centres, inner


@kernel
def _largest_neighbours(grain_map: NDArray[np.int32], sizes: NDArray[np.int32]) -> NDArray[np.int64]:
    """Give each grain's neighbour of the greatest size above 0; -1 for none."""
    rows, columns = grain_map.shape
    neighbour, largest = np.full(len(sizes), -1), np.zeros(len(sizes), np.int64)
    changes, places = np.ones(columns, np.bool_), np.empty(columns, np.int64)
    for y in range(rows):
        row, above = grain_map[y], grain_map[max(y - 1, 0)]
        for x in range(columns - 1):
            changes[x + 1] = (row[x + 1] != row[x]) | (above[x + 1] != above[x])
        for x in places[: _where(changes, places)]:
            grain = row[x]
            for other in (row[max(x - 1, 0)], above[x]):
                if min(grain, other) >= 0:
                    for one, two in ((u64(grain), u64(other)), (u64(other), u64(grain))):
                        if (sizes[two] > largest[one]) & (one != two):
                            neighbour[one], largest[one] = two, sizes[two]
    return neighbour
