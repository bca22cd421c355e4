"""OIM's grain file of type 1: a row for each point, under comments that describe the columns."""

import re

from edge.refusal import Refusal
from edge.scans.ang import split_comments
from edge.scans.assembly import Header, assemble
from edge.scans.ebsd_map import EbsdMap, Phase
from edge.scans.grid import StatedGrid
from edge.scans.points import EDAX_RADIANS, OXFORD_DEGREES, PHASE, PHI1, QUALITY, STATUS, X
from edge.scans.text_rows import RowLayout, TextFile, read_rows, values_in
from edge.scans.unfinished import NotAScan

_DESCRIPTION = re.compile(r"\s*#\s*column\s+([1-9][0-9]?)(?:\s*-\s*[0-9]+)?\s*:\s*(.*)", re.IGNORECASE)
# What a description starts with, the first column that it describes, and how many it does.
_MEANINGS = (("phi1", PHI1, 3), ("x, y", X, 2), ("iq", QUALITY, 1), ("ci", STATUS, 1), ("phase", PHASE, 1))


def is_grain_file(text: TextFile) -> bool:
    return re.search(rb"(?i)#\s*column\s+\d+-\d+:", text.head[:8192]) is not None


def read_grain_file(text: TextFile) -> EbsdMap:
    comments, offset, row = split_comments(text)
    described = {int(match[1]) - 1: match[2].lower() for match in map(_DESCRIPTION.match, comments) if match}
    wanted = {
        column + extra: position + extra
        for position, description in described.items()
        for start, column, count in _MEANINGS
        if description.startswith(start)
        for extra in range(count)
    }
    if PHI1 not in wanted or X not in wanted:
        raise NotAScan("this OIM table has no row for each point; export a grain file of type 1, or an .ang")
    if wanted.get(PHASE) != max(described) or max(wanted.values()) != wanted[PHASE]:
        raise Refusal("this grain file does not end its rows with a phase name; export an .ang instead")
    if len(values_in(row)) <= wanted[PHASE]:
        raise Refusal(f"line {text.line_number(offset)} has fewer values than the header describes")
    convention = EDAX_RADIANS
    if "degrees" in described[wanted[PHI1]]:
        convention = convention._replace(radians_per_unit=OXFORD_DEGREES.radians_per_unit)
    names: dict[str, int] = {}
    points = read_rows(text, RowLayout(offset, wanted[PHASE] + 1, wanted, names=names), convention)
    phases = {number: Phase(name, "m-3m") for name, number in names.items()}
    warning = "a grain file states no crystal symmetry, so cubic was assumed; an .ang export states it"
    return assemble(points, Header("oim-grain-file", phases, StatedGrid(), warnings=(warning,)))
