"""Writers for the formats that the simulator does not export, laid out as the vendors do."""

import struct

import h5py
import numpy as np

from phasewatch.io.ebsd.ebsd_map import ABSENT
from phasewatch.simulator.exports import export_bytes, write_scan

OSC_MARKER = b"\xb9\x0b\xef\xff"


def edax_records(scan):
    """(points, 10) values in the order of an .ang row."""
    return np.loadtxt(export_bytes(scan, ".ang").splitlines(), dtype=np.float32, ndmin=2)


def osc_bytes(scan, block_ends=True, records=None):
    records = edax_records(scan) if records is None else records
    rows, columns = scan.phase.shape
    phases = struct.pack("<fI", 1, len(scan.phases))
    for number, phase in enumerate(scan.phases):
        phases += struct.pack("<256sI6f", phase.name.encode(), 43, *phase.lattice_angstrom, 90, 90, 90)
        phases += struct.pack("<3i", 1, 1, 0) * (5 + number)
    points = struct.pack("<2f", scan.step_x_um, scan.step_y_um) + records.astype("<f4").tobytes()
    content = struct.pack("<4x3I3I", 1, 0, 0, columns - 1, rows - 1, len(records)).ljust(200, b"\0")
    for kind, block in [(1, phases), (2, points)] + [(8, b"\1" * 64)] * block_ends:
        end = struct.pack("<I", len(content) + 12 + len(block)) if block_ends else b""
        content += OSC_MARKER + struct.pack("<I", kind) + end + block
    return content


def write_edax_h5(scan, path, records=None):
    records = edax_records(scan) if records is None else records
    with h5py.File(path, "w") as file:
        file[" Manufacturer"] = [b"EDAX"]
        header, data = file.create_group("Scan 1/EBSD/Header"), file.create_group("Scan 1/EBSD/Data")
        header["nRows"], header["nColumns"] = ([size] for size in scan.phase.shape)
        header["Step X"], header["Step Y"] = np.array([[scan.step_x_um], [scan.step_y_um]], ">f4")
        for number, phase in enumerate(scan.phases, 1):
            group = header.create_group(f"Phase/{number}")
            group["MaterialName"], group["LGsymID"] = [phase.name], [43]
            group.update({f"Lattice Constant {key}": [phase.lattice_angstrom[0]] for key in "abc"})
        data["Phase"] = records[:, 7].astype(np.int8)
        data.update(
            zip(("Phi1", "Phi", "Phi2", "X Position", "Y Position", "IQ", "CI"), records.T, strict=False)
        )


def write_bruker_h5(scan, path):
    """A map with absent cells is written as a shuffled region."""
    cells = np.flatnonzero(scan.phase != ABSENT)
    with h5py.File(path, "w") as file:
        file["Manufacturer"] = [b"Bruker Nano"]
        header, data = file.create_group("Scan 0/EBSD/Header"), file.create_group("Scan 0/EBSD/Data")
        header["NROWS"], header["NCOLS"] = scan.phase.shape
        header["XSTEP"], header["YSTEP"] = scan.step_x_um, scan.step_y_um
        for number, phase in enumerate(scan.phases, 1):
            values = {
                "Name": phase.name,
                "IT": phase.space_group,
                "LatticeConstants": [*phase.lattice_angstrom, 90, 90, 90],
            }
            header.create_group(f"Phases/{number}").update(values)
        if len(cells) < scan.phase.size:
            np.random.default_rng(0).shuffle(cells)
            file["Scan 0/EBSD/SEM/IY"], file["Scan 0/EBSD/SEM/IX"] = np.divmod(cells, scan.phase.shape[1])
        data["phi1"], data["PHI"], data["phi2"] = np.degrees(scan.euler_rad.reshape(-1, 3)[cells]).T
        data["Phase"], data["RadonQuality"] = (
            scan.phase.ravel()[cells].astype(np.int32),
            scan.quality.ravel()[cells],
        )


def grain_file_text(scan):
    names = [scan.phases[0].name, *(phase.name for phase in scan.phases)]
    lines = ["# Header: test", "# Column 1-3: phi1, PHI, phi2 (orientation of point in radians)"]
    lines += ["# Column 4-5: x, y (microns)", "# Column 6: IQ", "# Column 7: CI", "# Column 8: Fit"]
    lines += ["# Column 9: Grain ID", "# Column 10: edge", "# Column 11: phase name"]
    for row in edax_records(scan):
        lines.append(" ".join(f"{value:9.5f}" for value in row[:7]) + f" 0.5 7 0 {names[int(row[7])]}")
    return "\n".join(lines) + "\n"


def channel_table_text(scan, named=True):
    names = ["Zero solutions", *(phase.name for phase in scan.phases)]
    lines = ["Index\tPhase\tXpos\tYpos\tEuler1(°)\tEuler2(°)\tEuler3(°)\tMAD(°)\tAFI\tBC\tBS\tStatus"]
    for index, line in enumerate(export_bytes(scan, ".ctf").decode().partition("BS\r\n")[2].splitlines(), 1):
        phase, x, y, _, _, *angles, fit, contrast, slope = line.split("\t")
        status = "No solution" if phase == "0" else "OK"
        described = (names[int(phase)], status) if named else (phase, "0")
        lines.append(
            "\t".join([str(index), described[0], x, y, *angles, fit, "", contrast, slope, described[1]])
        )
    return "\n".join(lines) + "\n"


WRITERS = {
    "map.ctf": write_scan,
    "map.ang": write_scan,
    "map.cpr": write_scan,
    "map.h5oina": write_scan,
    "map.osc": lambda scan, path: path.write_bytes(osc_bytes(scan)),
    "old.osc": lambda scan, path: path.write_bytes(osc_bytes(scan, block_ends=False)),
    "edax.oh5": write_edax_h5,
    "bruker.h5": write_bruker_h5,
    "grains.txt": lambda scan, path: path.write_text(grain_file_text(scan)),
    "table.txt": lambda scan, path: path.write_text(channel_table_text(scan), encoding="cp1252"),
}


def written(scan, path):
    """Write the map with the writer of the path's name, and give the file that holds its points."""
    WRITERS[path.name](scan, path)
    return path.with_suffix(".crc") if path.suffix == ".cpr" else path
