"""The last step of every reader: points and a header become a checked EbsdMap."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phasewatch.errors import Refusal, Unfinished
from phasewatch.io.ebsd.completeness import header_fits, rows_are_missing, unreached_tail
from phasewatch.io.ebsd.ebsd_map import ABSENT, UNINDEXED, EbsdMap, Phase
from phasewatch.io.ebsd.grid import StatedGrid, find_grid, stated_raster
from phasewatch.io.ebsd.points import STRANGE, UNSOLVED, Points, check_size
from phasewatch.io.ebsd.symmetry import UnknownSymmetry
from phasewatch.parallel import in_blocks, in_threads, kernel

_LARGEST_ANGLE_RAD = np.float32(4 * np.pi)
_LARGEST_QUALITY = np.float32(1e18)
_BLOCK = 1 << 18

DeclaredPhases = Mapping[int, Phase | UnknownSymmetry]


@dataclass(frozen=True)
class Header:
    file_format: str
    phases: DeclaredPhases
    """By the number that the file gives each."""
    grid: StatedGrid
    edax: bool = False
    """Phase number 0 means the only phase, where there is just one."""
    warnings: tuple[str, ...] = ()


def assemble(points: Points, header: Header) -> EbsdMap:
    """Uses up the points, whose arrays become the map's."""
    count, stated, warnings = len(points.number), header.grid, list(header.warnings)
    if not count or (points.number[0] == ABSENT and points.number.min() == ABSENT):
        raise Unfinished("the file holds no measured point; it may still be being written")
    grid = find_grid(*points.positions_um, stated) if points.positions_um else stated_raster(stated, count)
    points.positions_um = None
    if not stated.odd_row_columns and grid.odd_row_columns == stated.columns - 1 == grid.columns - 1:
        stated = replace(stated, odd_row_columns=grid.odd_row_columns)
    phases = _number_phases(points, header)

    fits = header_fits(stated, grid, count)
    unreached = unreached_tail(points.number, grid.columns)
    cut = points.cut and not (fits and count == stated.points)
    partial = cut or unreached > 0 or rows_are_missing(stated if fits else None, grid, count)
    if fits:
        check_size(stated.points)
    elif stated.points:
        warnings.append(
            f"the header states {stated.columns} x {stated.rows} points, but the coordinates give "
            f"{grid.columns} x {grid.rows}; the coordinates were used"
        )
    if partial:
        present = count - unreached
        share = f" of {stated.points:,} ({present * 100 // stated.points} %)" if fits else ""
        warnings.append(f"the scan is incomplete: it has {present:,}{share} points")
    if stated.step_x_um and abs(stated.step_x_um / grid.step_x_um - 1) > 0.01:
        warnings.append(
            f"the header's step is {stated.step_x_um:g} µm; the coordinates' {grid.step_x_um:g} was used"
        )

    layers: list[tuple[Any, int]] = [(points.euler_rad, 0), (points.number, ABSENT), (points.quality, 0)]
    euler, phase, *quality = in_threads(
        lambda layer: grid.spread(*layer), (each for each in layers if each[0] is not None)
    )
    return EbsdMap(
        euler_rad=euler,
        phase=phase,
        quality=quality[0] if quality else None,
        phases=phases,
        step_x_um=grid.step_x_um,
        step_y_um=grid.step_y_um,
        hexagonal=grid.hexagonal,
        points=count,
        stated_points=stated.points if fits else None,
        partial=partial,
        filled_points=points.filled,
        file_format=header.file_format,
        warnings=tuple(warnings),
    )


def _number_phases(points: Points, header: Header) -> tuple[Phase, ...]:
    """Turn the file's phase numbers into the map's, in place, and refuse what cannot be analysed."""
    declared = {n: phase for n, phase in sorted(header.phases.items()) if 0 <= n < STRANGE}
    usable = {n: phase for n, phase in declared.items() if isinstance(phase, Phase)}
    # The numbers by which the rows may mean a declared phase.
    meaning = {n: n for n in declared if n or header.edax}
    if header.edax and len(declared) == 1:
        (only,) = declared
        # Where rows have both 0 and 1, the writer counts from 1 and 0 is unindexed.
        meaning = {only or 1: only} if (points.number == (only or 1)).any() else {0: only}
    table = np.full(256, UNINDEXED, np.uint8)
    table[ABSENT] = ABSENT
    for number, meant in meaning.items():
        table[number] = list(usable).index(meant) + 1 if meant in usable else UNINDEXED

    quality = np.empty(0, np.float32) if points.quality is None else points.quality
    seen = np.zeros(256, np.bool_)
    arguments = points.euler_rad.reshape(-1), points.number, quality, table, seen
    out_of_range = sum(in_blocks(_tidy, len(points.number), _BLOCK, *arguments))
    for number in np.flatnonzero(seen[:UNSOLVED]).tolist():
        phase = declared[meaning[number]] if number in meaning else None
        if isinstance(phase, UnknownSymmetry):
            raise Refusal(
                f"phase {phase.name!r} has points, but its symmetry {phase.code!r} is not a known code"
            )
        if phase is None and (number or (header.edax and not declared)):
            which = "a phase number" if number == STRANGE else f"phase {number}"
            listed = ", ".join(map(str, declared)) or "none"
            raise Refusal(f"points have {which}, which the header does not declare (it declares {listed})")
    if out_of_range:
        raise Refusal(f"{out_of_range:,} points have Euler angles beyond two turns; is their unit wrong?")
    return tuple(usable.values())


@kernel
def _tidy(
    start: int,
    stop: int,
    euler: NDArray[np.float32],
    numbers: NDArray[np.uint8],
    qualities: NDArray[np.float32],
    table: NDArray[np.uint8],
    seen: NDArray[np.bool_],
) -> int:
    """Renumber the phases and make all values finite. Counts the indexed points with wild angles."""
    angles, number, quality = euler[3 * start : 3 * stop], numbers[start:stop], qualities[start:stop]
    for i in range(len(number)):
        if not seen[number[i]]:
            seen[number[i]] = True
        number[i] = table[number[i]]
    for i in range(len(quality)):
        quality[i] = quality[i] if abs(quality[i]) < _LARGEST_QUALITY else np.float32(0)
    suspect = False
    for i in range(len(angles)):
        suspect |= not abs(angles[i]) <= _LARGEST_ANGLE_RAD
    out_of_range = 0
    for i in range(len(number) if suspect else 0):
        a, b, c = abs(angles[3 * i]), abs(angles[3 * i + 1]), abs(angles[3 * i + 2])
        if not (a <= _LARGEST_ANGLE_RAD and b <= _LARGEST_ANGLE_RAD and c <= _LARGEST_ANGLE_RAD):
            if UNINDEXED < number[i] < ABSENT:
                out_of_range += not np.isnan(a + b + c)
                number[i] = UNINDEXED
            angles[3 * i] = angles[3 * i + 1] = angles[3 * i + 2] = 0
    return out_of_range
