"""Writes a map as the vendors' software would."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phasewatch.io.ebsd.ebsd_map import ABSENT, EbsdMap
from phasewatch.io.ebsd.number_rows import NumberColumn, format_rows
from phasewatch.io.ebsd.points import NOT_ANALYSED
from phasewatch.io.ebsd.text_headers import (
    OXFORD_CODE,
    ang_header,
    band_contrast,
    ctf_header,
    lattice_of,
    positions_um,
)

_NO_SOLUTION, _BANDS, _FIT_DEG, _CONFIDENCE = 3, 8, 0.5, 0.8
_CRC_FIELDS = (3, 4, 5, 6, 7, 8, 10, 11, 12)
_CRC_BYTES = [(name, "u1") for name in ("bc", "bs", "bands", "error")]
_CRC_RECORD = np.dtype(
    [("phase", "u1"), ("euler", "<f4", 3), ("mad", "<f4"), *_CRC_BYTES, ("reliability", "<i4")]
)


def write_scan(scan: EbsdMap, path: Path) -> None:
    """Write .ctf, .ang, .cpr with its .crc, or .h5oina, by the suffix. Only text can be hexagonal."""
    suffix = path.suffix.lower()
    if suffix in (".ctf", ".ang"):
        path.write_bytes(export_bytes(scan, suffix))
    elif scan.hexagonal or suffix not in (".cpr", ".crc", ".h5oina"):
        raise ValueError(f"this map cannot be written as {suffix}")
    elif suffix == ".h5oina":
        _write_h5oina(scan, path)
    else:
        path.with_suffix(".cpr").write_text(_cpr(scan), encoding="utf-8")
        _crc_records(scan).tofile(path.with_suffix(".crc"))


def export_bytes(scan: EbsdMap, suffix: str) -> bytes:
    """Give the content of a .ctf or .ang file. Cells that were never measured are left out."""
    header, columns, separator = {".ctf": _ctf, ".ang": _ang}[suffix](scan)
    lines = "".join(f"{line}\r\n" for line in header).encode()
    return b"".join([lines, *format_rows(columns, scan.phase != ABSENT, separator)])


def _ctf(scan: EbsdMap) -> tuple[list[str], list[NumberColumn], str]:
    header = ctf_header(scan, "simulated.cpr")
    indexed, contrast = scan.is_indexed, band_contrast(scan)
    values = [NumberColumn(scan.phase), *(NumberColumn(axis, 4) for axis in positions_um(scan))]
    values += [NumberColumn(indexed * np.uint8(_BANDS)), NumberColumn(~indexed * np.uint8(_NO_SOLUTION))]
    values += [NumberColumn(np.degrees(scan.euler_rad[..., k]) * indexed, 4) for k in range(3)]
    return (
        header,
        [
            *values,
            NumberColumn(indexed * np.float32(_FIT_DEG), 4),
            NumberColumn(contrast),
            NumberColumn(contrast),
        ],
        "\t",
    )


def _ang(scan: EbsdMap) -> tuple[list[str], list[NumberColumn], str]:
    header = ang_header(scan)
    indexed = scan.is_indexed
    values = [NumberColumn(np.where(indexed, scan.euler_rad[..., k], 4 * np.pi), 5, 9) for k in range(3)]
    values += [NumberColumn(axis, 5, 12) for axis in positions_um(scan)]
    values.append(NumberColumn(np.zeros(1) if scan.quality is None else scan.quality, 1, 6))
    values.append(NumberColumn(np.where(indexed, np.float32(_CONFIDENCE), np.float32(-1)), 3, 6))
    values += [NumberColumn(scan.phase * (len(scan.phases) > 1), 0, 2), NumberColumn(np.ones(1), 0, 6)]
    return (
        header,
        [*values, NumberColumn(np.where(indexed, np.float32(_FIT_DEG), np.float32(180)), 3, 6)],
        " ",
    )


def _cpr(scan: EbsdMap) -> str:
    rows, columns = scan.phase.shape
    lines = [
        "[General]",
        "Version=5.0",
        "JobMode=RegularGrid",
        "[Job]",
        f"xCells={columns}",
        f"yCells={rows}",
    ]
    lines += [
        f"GridDistX={scan.step_x_um:g}",
        f"GridDistY={scan.step_y_um:g}",
        f"NoOfPoints={rows * columns}",
    ]
    lines += [
        "[Acquisition Surface]",
        "Euler1=0",
        "Euler2=0",
        "Euler3=0",
        "[Fields]",
        f"Count={len(_CRC_FIELDS)}",
    ]
    lines += [f"Field{position}={code}" for position, code in enumerate(_CRC_FIELDS, 1)]
    lines += ["[Phases]", f"Count={len(scan.phases)}"]
    for number, phase in enumerate(scan.phases, 1):
        lines += [f"[Phase{number}]", f"StructureName={phase.name}", f"LaueGroup={OXFORD_CODE[phase.laue]}"]
        lines.append(f"SpaceGroup={phase.space_group or 0}")
        keys = ("a", "b", "c", "alpha", "beta", "gamma")
        lines += [f"{key}={value:g}" for key, value in zip(keys, lattice_of(phase), strict=True)]
    return "".join(f"{line}\r\n" for line in lines)


def _crc_records(scan: EbsdMap) -> NDArray[Any]:
    indexed, records = scan.is_indexed, np.zeros(scan.phase.shape, _CRC_RECORD)
    records["phase"], records["euler"] = scan.phase * indexed, scan.euler_rad * indexed[..., None]
    records["mad"], records["bands"] = indexed * _FIT_DEG, indexed * _BANDS
    records["bc"] = records["bs"] = band_contrast(scan)
    records["error"] = np.where(scan.phase == ABSENT, NOT_ANALYSED, ~indexed * _NO_SOLUTION)
    return records


def _write_h5oina(scan: EbsdMap, path: Path) -> None:
    import h5py

    indexed, absent, (rows, columns) = scan.is_indexed, scan.phase == ABSENT, scan.phase.shape
    x, y = (np.broadcast_to(axis, scan.phase.shape).astype(np.float32) for axis in positions_um(scan))
    with h5py.File(path, "w") as file:
        file.update({"Manufacturer": ["Oxford Instruments"], "Format Version": ["5.0"], "Index": ["1"]})
        header, data = file.create_group("1/EBSD/Header"), file.create_group("1/EBSD/Data")
        header.update({"X Cells": np.int32([columns]), "Y Cells": np.int32([rows])})  # type: ignore[arg-type]
        header.update({"X Step": [scan.step_x_um], "Y Step": [scan.step_y_um]})
        for number, phase in enumerate(scan.phases, 1):
            group, lattice = (
                header.create_group(f"Phases/{number}"),
                np.array([lattice_of(phase)], np.float32),
            )
            group.update(
                {"Phase Name": [phase.name], "Reference": [""], "Laue Group": [OXFORD_CODE[phase.laue]]}
            )
            group.update({"Lattice Dimensions": lattice[:, :3], "Lattice Angles": np.radians(lattice[:, 3:])})
            group["Space Group"] = [phase.space_group or 0]
            group["Laue Group"].attrs["Symbol"] = phase.laue
        data["Phase"] = (scan.phase * indexed).ravel()
        data["Euler"] = np.where(absent[..., None], np.nan, scan.euler_rad * indexed[..., None]).reshape(
            -1, 3
        )
        data["Band Contrast"] = data["Band Slope"] = band_contrast(scan).ravel()
        data["Error"] = np.where(absent, 0, 2 - indexed).astype(np.uint8).ravel()
        data["Mean Angular Deviation"] = (indexed * np.float32(np.radians(_FIT_DEG))).ravel()
        data["X"], data["Y"] = x.ravel(), y.ravel()
