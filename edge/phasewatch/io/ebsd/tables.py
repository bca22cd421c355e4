"""Tables that declare no phases: OIM's grain file of type 1, and what it shares with Channel's table."""

import re
from dataclasses import replace

import numpy as np

from phasewatch.errors import NotAScan, Refusal
from phasewatch.io.ebsd.ang import split_comments
from phasewatch.io.ebsd.assembly import assemble
from phasewatch.io.ebsd.ebsd_map import EbsdMap, Phase
from phasewatch.io.ebsd.grid import StatedGrid
from phasewatch.io.ebsd.header import Header
from phasewatch.io.ebsd.numbering import zeros_form_grains
from phasewatch.io.ebsd.points import EDAX_RADIANS, PHASE, PHI1, QUALITY, STATUS, STRANGE, UNSOLVED, Points, X
from phasewatch.io.ebsd.text_rows import RowLayout, TextFile, read_rows, values_in

_DESCRIPTION = re.compile(r"\s*#\s*column\s+([1-9][0-9]?)(?:\s*-\s*[0-9]+)?\s*:\s*(.*)", re.IGNORECASE)
_NO_PHASE = re.compile("zero solutions?|no solution|(not|non|un).?indexed|0|-", re.IGNORECASE)
# What a description starts with, the first column that it describes, and how many it does.
_MEANINGS = (("phi1", PHI1, 3), ("x, y", X, 2), ("iq", QUALITY, 1), ("ci", STATUS, 1), ("phase", PHASE, 1))


def is_grain_file(text: TextFile) -> bool:
    """Tell whether the header describes its columns as OIM's grain files do."""
    return re.search(rb"(?i)#\s*column\s+\d+-\d+:", text.head[:8192]) is not None


def read_grain_file(text: TextFile) -> EbsdMap:
    """Read the map of an OIM grain file of type 1."""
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
    names: dict[str, int] | None = {} if described[max(described)].startswith("phase name") else None
    width = len(values_in(row))
    if width <= max(*described, *wanted.values()):
        raise Refusal(f"line {text.line_number(offset)} has fewer values than the header describes")
    convention = EDAX_RADIANS
    if "degrees" in described[wanted[PHI1]]:
        convention = convention._replace(radians_per_unit=np.pi / 180)
    layout = RowLayout(offset, width if names is None else wanted[PHASE] + 1, wanted, names=names)
    points = read_rows(text, layout, convention)
    return assemble(
        points, table_header(Header("oim-grain-file", {}, StatedGrid(), edax=True), points, names)
    )


def table_header(header: Header, points: Points, names: dict[str, int] | None) -> Header:
    """Declare the phases that the rows name or number, as cubic."""
    if names is None:
        numbers = [number for number in np.unique(points.number).tolist() if number < STRANGE]
        # 0 is unindexed, except as the number of an only phase.
        if numbers == [0] and (header.edax or zeros_form_grains(points)):
            points.number[points.number == 0], numbers = 1, [1]
        names = {f"Phase {n}": n for n in numbers if n}
    phases = {}
    for name, number in names.items():
        if _NO_PHASE.fullmatch(name):
            points.number[points.number == number] = UNSOLVED
        else:
            phases[number] = Phase(name, "m-3m")
    warning = "the table states no crystal symmetry, so cubic was assumed; a .ctf or .ang export states it"
    return replace(header, phases=phases, numbering="from 1", warnings=(*header.warnings, warning))
