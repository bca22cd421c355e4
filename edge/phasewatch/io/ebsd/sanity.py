"""The checks that every map must pass, whatever its format. They look at a sample of its points."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from phasewatch.errors import Refusal, Unfinished
from phasewatch.io.ebsd.ebsd_map import ABSENT, UNINDEXED, EbsdMap

SHORTEST_LINE = 8
_STEP_RANGE_UM = (0.0005, 5000)
_MOST_UNEQUAL_STEPS = 20
_SAMPLED_POINTS = 1200
_FEWEST_PAIRS = 200
_SAME_GRAIN_RAD = 0.1
_SHORTEST_ROW = 8

Cells = NDArray[np.int64]


def line_scan() -> Refusal:
    return Refusal("this is a line scan, not a map; phase fractions need an area")


def check_step(step_x_um: float, step_y_um: float) -> None:
    """Refuse a step that no microscope takes, which shows a wrong unit or a damaged header."""
    if not (step_x_um > 0 and step_y_um > 0):
        raise Refusal(
            "neither the header nor the coordinates give a step size; export a .ctf or .ang instead"
        )
    lowest, highest = _STEP_RANGE_UM
    for step in (step_x_um, step_y_um):
        if not lowest <= step <= highest:
            limits = f"{lowest * 1000:g} nm to {highest / 1000:g} mm"
            raise Refusal(f"the step of {step:g} µm is outside the limit of {limits}; is its unit wrong?")
    if not 1 / _MOST_UNEQUAL_STEPS <= step_x_um / step_y_um <= _MOST_UNEQUAL_STEPS:
        raise Refusal(
            f"the steps of {step_x_um:g} and {step_y_um:g} µm differ by more than the limit of "
            f"{_MOST_UNEQUAL_STEPS} times; is one of them wrong?"
        )


def check_map(scan: EbsdMap) -> None:
    """Refuse a line of points, angles in the wrong unit, and points in the wrong order."""
    if min(scan.phase.shape) == 1 and not scan.partial:
        # Without a stated size, the line may be the first row of a map.
        raise line_scan() if scan.stated_points else Unfinished(*line_scan().args)
    cells = _sampled_cells(scan)
    _check_angle_unit(scan, cells)
    if _is_scrambled(scan, cells):
        raise Refusal(
            "the points are not in the order that the file states: points of one grain do not lie side by "
            "side; export the scan again as a .ctf or .ang, which state each point's position"
        )


@cache
def _fractions() -> NDArray[np.float64]:
    """Evenly spread over 0 to 1, in no step with the rows of any map."""
    return np.sort(np.arange(_SAMPLED_POINTS) * (5**0.5 - 1) / 2 % 1)


def _sampled_cells(scan: EbsdMap) -> Cells:
    """The flat indices of some indexed points."""
    size = scan.phase.size
    cells = np.arange(size) if size < 3 * _SAMPLED_POINTS else (_fractions() * size).astype(np.int64)
    return cells[_is_indexed(scan, cells)]


def _is_indexed(scan: EbsdMap, cells: Cells) -> NDArray[np.bool_]:
    phase = scan.phase.take(cells)
    return (phase != UNINDEXED) & (phase != ABSENT)


def _angles(scan: EbsdMap, cells: Cells) -> NDArray[np.float32]:
    return scan.euler_rad.reshape(-1, 3).take(cells, axis=0)


def _check_angle_unit(scan: EbsdMap, cells: Cells) -> None:
    """Radians that are read as degrees make all points one grain. `numbering` refuses the opposite fault."""
    limit_rad = np.radians(2 * np.pi + 0.01)
    if np.abs(_angles(scan, cells)).max(initial=0) > limit_rad:
        return
    angles = scan.euler_rad[(scan.phase != UNINDEXED) & (scan.phase != ABSENT)]
    if len(angles) and np.abs(angles).max() <= limit_rad and np.ptp(angles, axis=0).max() > np.radians(0.5):
        raise Refusal("no Euler angle exceeds 2π degrees, so they seem to be radians; their unit is wrong")


def _agreement(scan: EbsdMap, cells: Cells, others: Cells) -> float:
    """The share of the indexed pairs that have nearly the same angles; NaN if there are too few to judge."""
    paired = (others < scan.phase.size) & _is_indexed(scan, np.minimum(others, scan.phase.size - 1))
    if np.count_nonzero(paired) < _FEWEST_PAIRS:
        return np.nan
    close = np.abs(_angles(scan, cells[paired]) - _angles(scan, others[paired])) < _SAME_GRAIN_RAD
    return np.count_nonzero(close[:, 0] & close[:, 1] & close[:, 2]) / len(close)


def _is_scrambled(scan: EbsdMap, cells: Cells) -> bool:
    columns = scan.phase.shape[1]
    along, down = (_agreement(scan, cells, cells + lag) for lag in (1, columns))
    if np.isnan(along + down) or (min(along, down) > 0.5 and down > 0.8 * along):
        return False
    if down < 0.8 * along and _best_other_order(scan, cells) > down + 0.5 * (along - down) + 0.05:
        return True
    # A step that is larger than the grains also gives unlike neighbours, but then no orientation repeats.
    if min(along, down) > 1.5 * _agreement(scan, cells, np.roll(cells, len(cells) // 2)) + 0.1:
        return False
    angles = _angles(scan, cells[:: len(cells) // _SAMPLED_POINTS + 1])
    apart = np.maximum.reduce([np.abs(angle[:, None] - angle) for angle in angles.T])
    alike, equal = (np.count_nonzero(apart < _SAME_GRAIN_RAD / n) - len(apart) for n in (1, 4))
    by_chance = alike / (apart.size - len(apart))
    repeats = equal > max(100, alike / 12)
    return bool(repeats and by_chance < 0.5 and min(along, down) < 1.3 * by_chance + 0.012)


def _best_other_order(scan: EbsdMap, cells: Cells) -> float:
    """How well the rows fit each other if every second one runs backwards, or if they have another length."""
    size, columns = scan.phase.size, scan.phase.shape[1]
    fits = [_agreement(scan, cells, cells + 2 * (columns - cells % columns) - 1)]
    lengths = np.arange(_SHORTEST_ROW, int(size**0.5) + 1)
    lengths = lengths[size % lengths == 0]
    for length in {*lengths.tolist(), *(size // lengths).tolist()}:
        fit, half_way = (_agreement(scan, cells, cells + lag) for lag in (length, length // 2))
        fits += [fit] if fit > half_way + 0.2 else []
    return float(np.nan_to_num(fits).max())
