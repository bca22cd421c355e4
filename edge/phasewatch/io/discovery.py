"""Finding scans and their companions, by name alone."""

import os
from collections.abc import Callable, Container, Iterator
from pathlib import Path

from phasewatch.io.sem.sem_image import IMAGE_SUFFIXES, sidecar_paths

_TABLE_SUFFIXES = (".txt", ".csv", ".tsv")
_ANY_HDF5_SUFFIXES = (".h5", ".hdf5", ".hdf", ".nxs", ".dream3d")
TEXT_SUFFIXES = (".ctf", ".ang", *_TABLE_SUFFIXES)
HDF5_SUFFIXES = (".h5oina", ".oh5", ".edaxh5", ".h5ebsd", *_ANY_HDF5_SUFFIXES)
GENERAL_SUFFIXES = (*_TABLE_SUFFIXES, *_ANY_HDF5_SUFFIXES)
"""Files that often hold something other than a scan."""
EBSD_SUFFIXES = (*TEXT_SUFFIXES, *HDF5_SUFFIXES, ".cpr", ".crc", ".osc")
_PACKED = tuple(
    scan + packing
    for scan in (".ctf", ".ang", ".osc", ".crc", ".h5oina", ".oh5")
    for packing in (".gz", ".zip", ".7z", ".xz", ".bz2")
)
_UNREADABLE = {
    (".bcf",): "Bruker's .bcf cannot be read; in ESPRIT, export an EBSD map as .ctf or .h5",
    (".oipx", ".oip"): "an AZtec project cannot be read; in AZtec, export each map as .h5oina or .ctf",
    (".cprx",): "a Channel project cannot be read; export each map as .ctf, or as .cpr and .crc",
    (".oim",): "an OIM project cannot be read; in OIM Analysis, export each scan as .ang or .oh5",
    (".ebsp",): "this file holds only diffraction patterns; in AZtec, export the map as .h5oina or .ctf",
    (".up1", ".up2"): "this file holds only diffraction patterns; in OIM or APEX, export the map as .ang",
    (".dm3", ".dm4"): "Gatan's image format cannot be read; export the image as .tif",
    _PACKED: "this scan is in a compressed archive; unpack it, or export it without compression",
}
SCAN_SUFFIXES = (*EBSD_SUFFIXES, *IMAGE_SUFFIXES, *(ending for endings in _UNREADABLE for ending in endings))
"""Also of the formats that cannot be read, so that they are listed."""
SYSTEM_FOLDERS = {
    "$recycle.bin",
    "system volume information",
    "#recycle",
    "#snapshot",
    "@eadir",
    "lost+found",
}


def files_below(
    folder: Path,
    endings: tuple[str, ...],
    on_error: Callable[[OSError], None],
    leave_out: Container[str] = (),
) -> Iterator[os.DirEntry[str]]:
    """Find the files with these endings, at any depth. on_error is told of each folder that cannot be read.

    Hidden files, recycle bins and zarr folders are passed over. A link is followed only to a new place.
    """
    folders, links = [str(folder)], list[Path]()
    while folders:
        current = folders.pop()
        try:
            with os.scandir(current) as listed:
                entries = [entry for entry in listed if entry.name[0] != "."]
        except OSError as error:
            if current == str(folder) or not isinstance(error, FileNotFoundError):
                on_error(error)
            continue
        if current != str(folder) and any(entry.name == "zarr.json" for entry in entries):
            continue
        for entry in entries:
            try:
                if entry.path in leave_out:
                    continue
                if entry.is_dir():
                    if _is_entered(entry, folder, links):
                        folders.append(entry.path)
                elif entry.name.lower().endswith(endings) and entry.is_file():
                    yield entry
            except OSError:  # gone since it was listed
                continue


def _is_entered(entry: os.DirEntry[str], top: Path, links: list[Path]) -> bool:
    if entry.name.lower() in SYSTEM_FOLDERS:
        return False
    if not entry.is_symlink():
        return True
    target = Path(os.path.realpath(entry.path))
    if any(target.is_relative_to(seen) or seen.is_relative_to(target) for seen in (top.resolve(), *links)):
        return False
    links.append(target)
    return True


def is_scan(path: Path) -> bool:
    """Tell whether a file may be a scan. Hidden files, Office's lock files and the sample sheet are not."""
    name = path.name.lower()
    return name.endswith(SCAN_SUFFIXES) and not name.startswith((".", "~$")) and name != "samples.csv"


def why_unreadable(path: Path) -> str | None:
    """Say what to export in place of a format that is known and cannot be read."""
    return next((why for endings, why in _UNREADABLE.items() if path.name.lower().endswith(endings)), None)


def main_file(path: Path) -> Path:
    """Give the file that stands for a scan: for a .crc, its .cpr once that is there."""
    return (sibling(path, ".cpr") if path.suffix.lower() == ".crc" else None) or path


def companions(path: Path) -> list[Path]:
    """List the other existing files that a scan's result depends on."""
    suffix = path.suffix.lower()
    if suffix in IMAGE_SUFFIXES:
        return [sidecar for sidecar in sidecar_paths(path) if sidecar.is_file()]
    other = sibling(path, ".crc" if suffix == ".cpr" else ".cpr") if suffix in (".cpr", ".crc") else None
    return [other] if other else []


def sibling(path: Path, suffix: str) -> Path | None:
    """Find the file of the same name with this suffix, in any letter case."""
    for likely in (path.with_suffix(suffix), path.with_suffix(suffix.upper())):
        if likely.is_file():
            return likely
    pattern = "".join(f"[{letter}{letter.upper()}]" for letter in suffix[1:])
    others = sorted(path.parent.glob(f"*.{pattern}"))
    return next((other for other in others if other.stem.casefold() == path.stem.casefold()), None)
