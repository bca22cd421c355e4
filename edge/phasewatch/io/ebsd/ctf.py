"""Oxford's .ctf, and Channel's tab table, which has the same rows under a bare line of column names."""

import re
from dataclasses import replace

import numpy as np

from phasewatch.errors import Refusal
from phasewatch.io.ebsd.assembly import DeclaredPhases, Header, assemble
from phasewatch.io.ebsd.ebsd_map import EbsdMap
from phasewatch.io.ebsd.grid import StatedGrid
from phasewatch.io.ebsd.points import OXFORD_DEGREES, PHASE, PHI, PHI1, PHI2, QUALITY, STATUS, Points, X, Y
from phasewatch.io.ebsd.symmetry import declared_phase, number_in
from phasewatch.io.ebsd.tables import table_header
from phasewatch.io.ebsd.text_rows import RowLayout, TextFile, no_rows_yet, read_rows, values_in

_COLUMN_NAMES = {
    PHASE: ("phase", "phaseid"),
    X: ("x", "xpos"),
    Y: ("y", "ypos"),
    PHI1: ("euler1", "phi1"),
    PHI: ("euler2", "phi"),
    PHI2: ("euler3", "phi2"),
    QUALITY: ("bc", "bandcontrast"),
    STATUS: ("error",),
}
_OPTIONAL = (QUALITY, STATUS)
_NAME_LINE = re.compile(r"(?!\s*#)(?=.*\bphase)(?=.*\b(euler ?|phi)1\b)(?!.*\.cpr)", re.IGNORECASE)
_WORD = re.compile(r"\s*(?!nan|inf)[^\W\d]", re.IGNORECASE)
_LATTICE_LINE = re.compile(r'\s*"?(?:[-+\d.,eE]+;){2}')


def has_column_names(text: TextFile) -> bool:
    return any(_NAME_LINE.match(line[:2000]) for _, line in text.lines(most=300))


def read_ctf(text: TextFile) -> EbsdMap:
    lines, above = text.lines(), []
    for _, line in lines:
        if _NAME_LINE.match(line[:2000]):
            break
        above.append(line)
    else:
        raise no_rows_yet()
    keys = {words[0].lower(): words[1] for words in (values_in(entry, ';"') for entry in above) if words[1:]}
    if (number_in(keys.get("zcells")) or 1) > 1:
        raise Refusal(f"this is a multi-slice file (ZCells {keys['zcells']}); export each slice on its own")
    if keys.get("jobmode", "").lower() == "interactive":
        raise Refusal("this is a list of single points (JobMode Interactive), not a map")
    first_row = next((entry for entry in lines if not entry[1].lstrip().startswith("#")), None)
    if first_row is None:
        raise no_rows_yet()

    layout, warnings = _layout(line, *first_row)
    points = read_rows(text, layout, OXFORD_DEGREES)
    _check_degrees(points)
    grid = StatedGrid.of(*(number_in(keys.get(key)) for key in ("xcells", "ycells", "xstep", "ystep")))
    header = Header("ctf", _phases(above), grid, warnings=warnings)
    if layout.names is not None or not (header.phases or "phases" in keys):
        header = table_header(replace(header, file_format="channel-table"), points, layout.names)
    return assemble(points, header)


def _phases(lines: list[str]) -> DeclaredPhases:
    phases = {}
    for number, line in enumerate(filter(_LATTICE_LINE.match, lines), 1):
        lengths, angles, name, code, group = [*(cell.strip(' "') for cell in line.split("\t")), *[""] * 4][:5]
        lattice = [number_in(value) for value in f"{lengths};{angles}".split(";")]
        phases[number] = declared_phase(name, code, lattice, number_in(group))
    return phases


def _layout(name_line: str, offset: int, row: str) -> tuple[RowLayout, tuple[str, ...]]:
    separator = next((mark for mark in "\t;," if mark in name_line), " ")
    names = name_line.split() if separator == " " else name_line.rstrip(separator).split(separator)
    names = [re.sub(r"[(\[].*|[^a-z0-9]", "", name.lower()) for name in names]
    cells = row.split(separator)
    has_words = separator != " " and any(_WORD.match(cell) for cell in cells)
    values = values_in(row, separator, has_words)
    if separator == " " or len(cells) < len(names):
        cells = values
    # The parser counts values, not cells, and a cell may be empty.
    counts = [len(values_in(cell, separator, has_words)) for cell in cells]
    wanted = {}
    for column, spellings in _COLUMN_NAMES.items():
        index = next((i for i, name in enumerate(names) if name in spellings), len(counts))
        if counts[index : index + 1] == [1]:
            wanted[column] = sum(counts[:index])
        elif column not in _OPTIONAL:
            raise Refusal(f"the first row of data has no {spellings[0].capitalize()} value")
    warnings: tuple[str, ...] = ()
    if len(cells) < len(names) and wanted.pop(QUALITY, None) is not None:
        warnings = ("the rows have fewer values than there are column names, so band contrast was not used",)
    if STATUS in wanted and _WORD.match(values[wanted[STATUS]]):
        del wanted[STATUS]
    phase_names: dict[str, int] | None = {} if _WORD.match(values[wanted[PHASE]]) else None
    return RowLayout(offset, len(values), wanted, separator, phase_names, has_words), warnings


def _check_degrees(points: Points) -> None:
    """Some converters write radians here, which would merge all grains into one."""
    for angles in (points.euler_rad[:1000], points.euler_rad):
        if not (np.abs(angles) <= np.radians(2 * np.pi + 0.001)).all():
            return
    largest = np.degrees(points.euler_rad.max(axis=0, initial=0))
    if largest[0] > np.pi and 0.5 < largest[1] <= np.pi + 0.001 and largest[2] > 0.5:
        raise Refusal("no Euler angle exceeds 2π, so they seem to be radians; this format needs degrees")
