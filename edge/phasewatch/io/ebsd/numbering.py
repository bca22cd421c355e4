"""Matching the phase numbers in a file's rows to the phases that its header declares."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from phasewatch.errors import Refusal
from phasewatch.io.ebsd.ebsd_map import ABSENT, UNINDEXED, Phase
from phasewatch.io.ebsd.header import DeclaredPhases, Header
from phasewatch.io.ebsd.points import STRANGE, UNSOLVED, Points
from phasewatch.io.ebsd.symmetry import UnknownSymmetry
from phasewatch.kernels import kernel
from phasewatch.parallel import in_blocks
from phasewatch.text import printable

_LARGEST_ANGLE_RAD = np.float32(4 * np.pi)
_LARGEST_QUALITY = np.float32(1e18)
_BLOCK = 1 << 18
_SAMPLED_ROWS = 2000
_SAME_GRAIN_RAD = 0.1


def number_phases(points: Points, header: Header) -> tuple[tuple[Phase, ...], list[str]]:
    """Turn the file's phase numbers into the map's, in place. Gives the map's phases, and warnings.

    Also makes all values finite. Refuses numbers that fit no phase, and angles that are far too large.
    """
    declared = {n: phase for n, phase in sorted(header.phases.items()) if 0 <= n < STRANGE}
    usable = {n: phase for n, phase in declared.items() if isinstance(phase, Phase)}
    meaning = _meaning(points, header, declared)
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
    warnings = []
    if header.numbering == "either" and len(declared) > 1 and meaning.get(0):
        warnings.append(f"the rows count phases from 0, so phase 0 was read as {declared[meaning[0]].name}")
    return _with_distinct_names(usable), warnings


def zeros_form_grains(points: Points) -> bool:
    """Tell whether the rows of phase 0 hold measured orientations, which unindexed points do not."""
    zero = points.number == 0
    rows = np.flatnonzero(zero[1:] & zero[:-1])
    rows = rows[:: len(rows) // _SAMPLED_ROWS + 1]
    change = np.abs(points.euler_rad[rows + 1] - points.euler_rad[rows]).max(axis=1, initial=0)
    is_measured = (change < _SAME_GRAIN_RAD) & points.euler_rad[rows].any(axis=1)
    return len(rows) > 0 and is_measured.mean() > 0.2 and bool(change.any())


def _meaning(points: Points, header: Header, declared: DeclaredPhases) -> dict[int, int]:
    """The declared number that each number in the rows stands for."""
    if header.edax and len(declared) == 1:
        (only,) = declared
        # Where rows have both 0 and 1, the writer counts from 1 and 0 is unindexed.
        return {only or 1: only} if (points.number == (only or 1)).any() else {0: only}
    if 0 in declared or not declared or not _counts_from_0(points, header, max(declared)):
        return {n: n for n in declared if n or header.edax}
    if header.numbering != "should be from 1" or len(declared) == 1:
        return {n - 1: n for n in declared}
    raise Refusal(
        "points of phase 0 form grains, and no point has the last phase, so the rows seem to count phases "
        "from 0; count them from 1, and give unindexed points an error code or a confidence index of -1"
    )


def _counts_from_0(points: Points, header: Header, last: int) -> bool:
    if header.numbering in ("from 0", "from 1"):
        return header.numbering == "from 0"
    return not (points.number == last).any() and zeros_form_grains(points)


def _with_distinct_names(phases: dict[int, Phase]) -> tuple[Phase, ...]:
    """A user gives a phase its role by its name, so each crystal needs one of its own that can be typed."""
    first_named: dict[str, Phase] = {}
    named = []
    for number, phase in phases.items():
        name = printable(phase.name) or f"Phase {number}"
        if first_named.setdefault(name.casefold(), phase) != phase:
            name = f"{name} (phase {number})"
        named.append(replace(phase, name=name))
    return tuple(named)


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
