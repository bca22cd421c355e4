"""EDAX's binary .osc, which has no public specification: blocks that open with a marker and a type."""

import os
import re
import struct
from typing import BinaryIO

import numpy as np

from phasewatch.errors import Refusal, Unfinished
from phasewatch.io.ebsd.ang import EDAX_COLUMNS
from phasewatch.io.ebsd.assembly import assemble
from phasewatch.io.ebsd.ebsd_map import EbsdMap, Phase
from phasewatch.io.ebsd.grid import ROW_PITCH, StatedGrid
from phasewatch.io.ebsd.header import DeclaredPhases, Header
from phasewatch.io.ebsd.points import (
    COLUMNS,
    EDAX_RADIANS,
    PointList,
    Points,
    check_size,
    without_placeholders,
)
from phasewatch.io.ebsd.symmetry import UnknownSymmetry, declared_phase
from phasewatch.io.text import text_of

_MARKER = b"\xb9\x0b\xef\xff"
_PHASES, _POINTS = (_MARKER + struct.pack("<I", kind) for kind in (1, 2))
_SIZES = struct.Struct("<16x3I")
_PHASE = struct.Struct("<256sI6f")
_STEPS = struct.Struct("<2f")
_LONGEST_HEAD = 1 << 22
_WIDTHS = range(COLUMNS, 100)
_BLOCK = 1 << 14
# A Laue or point group code, and a first lattice constant between 0.5 and 128.
_PHASE_ANCHOR = re.compile(rb"(?=[\x01-\x3e\x64-\x83]\0\0\0...[\x3f-\x42])", re.DOTALL)


def read_osc(file: BinaryIO) -> EbsdMap:
    """Read the map of an open .osc file."""
    descriptor = file.fileno()
    size, head = os.fstat(descriptor).st_size, os.pread(descriptor, _LONGEST_HEAD, 0)
    phases_at = head.find(_PHASES, _SIZES.size)
    points_at = head.find(_POINTS, phases_at)
    if phases_at < 0 or points_at < 0 or len(head) < points_at + 100:
        if phases_at < 0 and len(head.rstrip(b"\0")) > 1 << 12:
            raise Refusal("the file does not have the blocks of an .osc file")
        raise _cut()
    last_column, last_row, count = _SIZES.unpack_from(head)
    check_size(count)
    start = points_at + len(_POINTS)
    # Newer files give each block's end; the phases' end is then the start of a block.
    (phases_end,) = struct.unpack_from("<I", head, phases_at + len(_PHASES))
    has_ends = head[phases_end : phases_end + len(_MARKER)] == _MARKER and phases_end > phases_at
    start += 4 * has_ends
    steps = _STEPS.unpack_from(head, start)
    start += _STEPS.size
    width = _record_width(descriptor, start, count, size)
    if (
        has_ends
        and struct.unpack_from("<I", head, points_at + len(_POINTS))[0] != (start + 4 * width * count) % 2**32
    ):
        raise _cut()

    hexagonal = abs(steps[1] - ROW_PITCH * steps[0]) < 0.01 * steps[0]
    rounded_steps = (float(f"{step:.7g}") for step in steps)
    grid = StatedGrid.of(last_column + 1, last_row + 1, *rounded_steps, last_column if hexagonal else 0)
    if grid.points != count:
        grid = StatedGrid.of(grid.columns, grid.rows, grid.step_x_um, grid.step_y_um)
    points = _read_records(descriptor, start, count, width)
    phases = _phases(head[phases_at + len(_PHASES) + 4 * has_ends : points_at])
    return assemble(points, Header("osc", phases, grid, edax=True, numbering="either"))


def _cut() -> Unfinished:
    return Unfinished("the .osc file is cut short or still being written")


def _record_width(descriptor: int, start: int, count: int, size: int) -> int:
    """In floats: the width at which the records end with the file, or where another block starts."""
    for width in _WIDTHS if count else ():
        end = start + 4 * width * count
        if end == size or os.pread(descriptor, len(_MARKER), end) == _MARKER:
            return width
    raise _cut()


def _read_records(descriptor: int, start: int, count: int, width: int) -> Points:
    collected, columns = PointList(count, EDAX_RADIANS), np.empty((COLUMNS, _BLOCK), np.float32)
    for first in range(0, count, _BLOCK):
        records = np.zeros((min(_BLOCK, count - first), width), "<f4")
        os.preadv(descriptor, [records.data], start + 4 * width * first)
        # Only the first point of a map can be all zeros; later ones are a pre-allocated copy's gaps.
        at_origin = np.flatnonzero((records[:, 3] == 0) & (records[:, 4] == 0))
        if not records[at_origin[at_origin + first > 0], :COLUMNS].any(axis=1).all():
            raise _cut()
        columns[EDAX_COLUMNS, : len(records)] = records[:, :COLUMNS].T
        collected.append(columns, len(records))
    points = collected.finish(EDAX_COLUMNS)
    return without_placeholders(points)


def _phases(block: bytes) -> DeclaredPhases:
    """Records differ in length, so each is found by the symmetry and lattice that follow its name."""
    count = int.from_bytes(block[4:8], "little")
    phases: dict[int, Phase | UnknownSymmetry] = {}
    for anchor in _PHASE_ANCHOR.finditer(block, 8 + 256):
        if anchor.start() - 256 + _PHASE.size > len(block):
            break
        name, code, *lattice = _PHASE.unpack_from(block, anchor.start() - 256)
        if all(0.5 < length < 200 for length in lattice[:3]) and all(
            30 < angle < 150 for angle in lattice[3:]
        ):
            text = text_of(name.partition(b"\0")[0]).strip()
            constants = [round(value, 5) for value in lattice]
            phases[len(phases) + 1] = declared_phase(text, str(code), constants, edax=True)
    if len(phases) != count:
        raise Refusal(
            f"only {len(phases)} of the .osc file's {count} phases can be read; export an .ang instead"
        )
    return phases
