"""EDAX's .ang, also as EMsoft, ASTAR and converters write it."""

import re

import numpy as np

from phasewatch.errors import Refusal
from phasewatch.io.acquisition import stated_acquisition
from phasewatch.io.ebsd.assembly import assemble
from phasewatch.io.ebsd.ebsd_map import EbsdMap
from phasewatch.io.ebsd.frames import EDAX_SETTINGS
from phasewatch.io.ebsd.grid import StatedGrid
from phasewatch.io.ebsd.header import DeclaredPhases, Header
from phasewatch.io.ebsd.points import EDAX_RADIANS, PHASE, PHI, PHI1, PHI2, QUALITY, STATUS, X, Y
from phasewatch.io.ebsd.symmetry import declared_phase
from phasewatch.io.ebsd.text_rows import RowLayout, TextFile, read_rows, values_in
from phasewatch.io.text import number_in

EDAX_COLUMNS = (PHI1, PHI, PHI2, X, Y, QUALITY, STATUS, PHASE)
"""The order of the first values in EDAX's rows and records."""
_FEWEST_COLUMNS = 6
_GRID_KEYS = ("ncols_odd", "nrows", "xstep", "ystep", "ncols_even")
_PHASE_KEYS = ("materialname", "formula", "symmetry", "latticeconstants", "pointgroupid")
_ENTRY = re.compile(r"[#\s]*(\w*)[\s:]*(.*)")
_NANOMETRE_WRITERS = re.compile(r"created from ACOM|\bASTAR\b|NanoMEGAS")


def split_comments(text: TextFile) -> tuple[list[str], int, str]:
    """Give the lines that start with #, and the offset and text of the first row below them."""
    comments: list[str] = []
    for offset, line in text.lines():
        if line.lstrip().startswith("#"):
            comments.append(line)
        elif comments:
            return comments, offset, line
    raise text.no_rows()


def read_ang(text: TextFile) -> EbsdMap:
    """Read the map of an .ang file."""
    comments, offset, row = split_comments(text)
    width = len(values_in(row))
    if width < _FEWEST_COLUMNS:
        raise Refusal(
            f"line {text.line_number(offset)} has {width} values, too few for a row of an .ang file"
        )
    entries = [(match[1].lower(), match[2]) for match in map(_ENTRY.match, comments) if match]
    keys = dict(entries)
    wanted = {column: position for position, column in enumerate(EDAX_COLUMNS[:width])}
    points = read_rows(text, RowLayout(offset, width, wanted), EDAX_RADIANS)

    columns, rows, step_x, step_y, odd_row_columns = (number_in(keys.get(key)) for key in _GRID_KEYS)
    warnings = []
    is_astar = any(map(_NANOMETRE_WRITERS.search, comments))
    if points.positions_um and is_astar:
        for axis in points.positions_um:
            axis *= np.float32(1e-3)
        step_x, step_y = (step_x or 0) / 1000, (step_y or 0) / 1000
        warnings.append("positions were read as nanometres, as ASTAR writes them")
    if width == _FEWEST_COLUMNS and not step_x:
        raise Refusal("this is a version 1 .ang file with scaled positions and no step; export it again")
    if keys.get("grid", "").lower().startswith("sqr"):
        odd_row_columns = 0
    grid = StatedGrid.of(columns, rows, step_x, step_y, odd_row_columns)
    acquisition = stated_acquisition(
        tilt_deg=number_in(keys.get("sampletiltangle")),
        specimen=keys.get("sampleid", ""),
        site=keys.get("scanid", ""),
    )
    header = Header(
        "ang",
        _phases(entries),
        grid,
        edax=True,
        # OIM lists each phase's reflectors, and counts from 1. Programs that index without them may not.
        numbering="should be from 1" if "hklfamilies" in keys else "either",
        warnings=tuple(warnings),
        acquisition=acquisition,
        euler_to_map_deg=EDAX_SETTINGS[4] if is_astar else None,
    )
    return assemble(points, header)


def _phases(entries: list[tuple[str, str]]) -> DeclaredPhases:
    """A block starts at `Phase n` or, where such lines are absent, when a key comes again."""
    blocks: list[dict[str, str]] = []
    for key, value in entries:
        if key == "phase" and re.fullmatch("[0-9]{1,9}", value):
            blocks.append({key: value})
        elif key in _PHASE_KEYS:
            if not blocks or key in blocks[-1]:
                blocks.append({})
            blocks[-1][key] = value
    phases = {}
    for position, block in enumerate(blocks, 1):
        number = int(block.get("phase", position))
        if number in phases:
            raise Refusal(f"the header declares phase {number} twice")
        name, formula, code, lattice, point_group = (block.get(key, "") for key in _PHASE_KEYS)
        constants = [number_in(value) for value in lattice.split()]
        phases[number] = declared_phase(
            name or formula, code or point_group, constants, formula=formula, edax=True
        )
    return phases
