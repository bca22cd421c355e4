"""Writers for the formats that the simulator does not export, laid out as the vendors do."""

import struct
from dataclasses import replace

import h5py
import numpy as np
from scipy.spatial.transform import Rotation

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


def write_edax_h5(scan, path, records=None, name="Scan 1", mode="w"):
    records = edax_records(scan) if records is None else records
    with h5py.File(path, mode) as file:
        if mode == "w":
            file[" Manufacturer"] = [b"EDAX"]
        header, data = file.create_group(f"{name}/EBSD/Header"), file.create_group(f"{name}/EBSD/Data")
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


def write_apex(scan, path):
    records = edax_records(scan)
    indexed = records[:, 6] >= 0
    columns = [("Orientations", "f4", 9), ("IQ", "f4"), ("CI", "f4"), ("Phase", "i1"), ("Fit", "f4")]
    table = np.zeros(len(records), columns)
    table["Orientations"][indexed] = (
        Rotation.from_euler("ZXZ", records[indexed, :3]).inv().as_matrix().reshape(-1, 9)
    )
    table["IQ"], table["CI"], table["Phase"] = records[:, 5], records[:, 6], records[:, 7].clip(1) - 1
    with h5py.File(path, "w") as file:
        group = file.create_group("Project/Coil 17/Area 2/OIM Map 1")
        group.attrs["Id"] = np.array([b"0f8fad5b-d9cb-469f-a165-70867728950e"])
        group.update(
            {"Column/SemKV": [20.0], "Stage/X": [1.5], "Stage/Y": [-2.0], "Sample/Sample Tilt": [70.0]}
        )
        group["Sample/Number Of Rows"], group["Sample/Number Of Columns"] = ([n] for n in scan.phase.shape)
        group["Sample/Step X"], group["Sample/Step Y"] = [scan.step_x_um], [scan.step_y_um]
        group["Sample/Grid Type"] = ["HexGrid" if scan.hexagonal else "SqrGrid"]
        for number, phase in enumerate(scan.phases, 1):
            listed = group.create_group(f"EBSD/ANG/HEADER/Phase/{number}")
            listed["Material Name"], listed["Symmetry"] = [phase.name], [43]
            listed.update({f"Lattice Constant {key}": [phase.lattice_angstrom[0]] for key in "ABC"})
        group["EBSD/ANG/DATA/DATA"] = table


def add_processed_map(path, scan):
    """Add a version under Data Processing to an .h5oina."""
    with h5py.File(path, "a") as file:
        file["1/Data Processing/Data/Phase"] = scan.phase.ravel()
        file["1/Data Processing/Data/Euler"] = scan.euler_rad.reshape(-1, 3)
        file.copy("1/EBSD/Header/Phases", "1/Data Processing/Header/Phases")


def add_electron_image(path, pixels, steps_um=(0.05, 0.05), detector="SE"):
    with h5py.File(path, "a") as file:
        technique = file.require_group("1/Electron Image")
        technique[f"Data/{detector}/Electron Image 1"] = pixels.reshape(-1, 1).astype(np.uint16) * 100
        if "Header" not in technique:
            header = technique.create_group("Header")
            header["Y Cells"], header["X Cells"] = pixels.shape
            header["X Step"], header["Y Step"] = steps_um
            header["Specimen Label"] = ["Coil 17"]


def write_h5oina_with_everything(scan, path):
    write_scan(scan, path)
    add_processed_map(path, replace(scan, phase=np.maximum(scan.phase, 1)))
    add_electron_image(path, scan.quality)


def write_bruker_h5(scan, path, shuffled=False, cell_names=("Data/X BEAM", "Data/Y BEAM"), spacing=1):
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
        if shuffled or len(cells) < scan.phase.size:
            np.random.default_rng(0).shuffle(cells)
        row, column = np.divmod(cells.astype(np.int32), scan.phase.shape[1])
        data["X SAMPLE"], data["Y SAMPLE"] = 7 - column * scan.step_x_um, row * scan.step_y_um
        for name, values in zip(cell_names, (column, row), strict=False):
            data.parent[name] = values * spacing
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
    "apex.edaxh5": write_apex,
    "bruker.h5": write_bruker_h5,
    "grains.txt": lambda scan, path: path.write_text(grain_file_text(scan)),
    "table.txt": lambda scan, path: path.write_text(channel_table_text(scan), encoding="cp1252"),
}


def written(scan, path):
    """Write the map with the writer of the path's name, and give the file that holds its points."""
    WRITERS[path.name](scan, path)
    return path.with_suffix(".crc") if path.suffix == ".cpr" else path
