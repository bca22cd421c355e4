"""EDAX's .h5 and .oh5 from OIM 7 to 9, which EMSphInx also writes."""

import h5py

from phasewatch.io.acquisition import stated_acquisition
from phasewatch.io.ebsd.assembly import assemble
from phasewatch.io.ebsd.ebsd_map import EbsdMap
from phasewatch.io.ebsd.frames import EDAX_SETTINGS
from phasewatch.io.ebsd.grid import StatedGrid
from phasewatch.io.ebsd.hdf5.datasets import (
    columns,
    mark_unwritten_tail,
    member,
    number,
    numbered_groups,
    path_of,
    required,
    text,
)
from phasewatch.io.ebsd.header import DeclaredPhases, Header
from phasewatch.io.ebsd.points import (
    EDAX_RADIANS,
    PHASE,
    PHI,
    PHI1,
    PHI2,
    QUALITY,
    STATUS,
    X,
    Y,
    points_from,
    without_placeholders,
)
from phasewatch.io.ebsd.symmetry import declared_phase

_REQUIRED = {PHI1: "Phi1", PHI: "Phi", PHI2: "Phi2", PHASE: "Phase"}
_OIM_REQUIRED = {X: "X Position", Y: "Y Position", STATUS: "CI"}
_LATTICE = ("a", "b", "c", "alpha", "beta", "gamma")


def read_edax(scan: h5py.Group) -> list[EbsdMap]:
    """Read the map of a group that holds EBSD."""
    header, data = required(scan, "EBSD/Header"), required(scan, "EBSD/Data")
    phases = edax_phases(member(header, "Phase"))
    is_emsphinx = "emsphinx" in text(scan.file, "Manufacturer").lower()
    names = _REQUIRED if is_emsphinx else _REQUIRED | _OIM_REQUIRED
    datasets = {column: required(data, name) for column, name in names.items()}
    from_zero = is_emsphinx or len(phases) == 1 or 0 in phases
    values = columns({**datasets, QUALITY: member(data, "IQ")}, single_phase_is_zero=from_zero)
    points = mark_unwritten_tail(without_placeholders(points_from(values, EDAX_RADIANS)))
    specimen, site = specimen_and_site(scan)
    acquisition = stated_acquisition(
        voltage_kv=number(header, "Voltage[kV]"),
        tilt_deg=number(header, "Sample Tilt"),
        specimen=text(header, "Sample ID") or specimen,
        site=text(header, "Scan ID") or site,
    )
    stated = Header(
        "edax-h5",
        phases,
        StatedGrid.of(*(number(header, name) for name in ("nColumns", "nRows", "Step X", "Step Y"))),
        edax=True,
        numbering="from 0" if is_emsphinx else "either",
        acquisition=acquisition,
        euler_to_map_deg=EDAX_SETTINGS.get(int(number(header, "Coordinate System/ID") or 0)),
    )
    return [assemble(points, stated)]


def specimen_and_site(scan: h5py.Group) -> tuple[str, str]:
    """Give the names that a project's groups give to a map: /project/specimen/site/map."""
    names = path_of(scan).split("/")
    return (names[1], names[2]) if len(names) == 4 else ("", "")


def edax_phases(listed: h5py.Group | None) -> DeclaredPhases:
    """Read a list of phases, as OIM or APEX spells it."""
    phases = {}
    for position, group in numbered_groups(listed).items():
        keys = [(f"Lattice Constant {key}", f"Lattice Constant {key.title()}") for key in _LATTICE]
        phases[position] = declared_phase(
            text(group, "MaterialName", "Material Name"),
            text(group, "LGsymID", "Symmetry", "PGsymID"),
            [number(group, *spellings) for spellings in keys],
            number(group, "SpaceGroupNumber"),
            text(group, "Formula"),
            edax=True,
        )
    return phases
