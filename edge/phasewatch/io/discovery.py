"""Finding scans and their companions, by name alone."""

import os
from collections.abc import Callable, Container, Iterator
from pathlib import Path

from phasewatch.io.sem.sem_image import IMAGE_SUFFIXES, sidecar_paths

TEXT_SUFFIXES = (".ctf", ".ang", ".txt")
HDF5_SUFFIXES = (".h5oina", ".oh5", ".h5", ".hdf5")
GENERAL_SUFFIXES = (".txt", ".h5", ".hdf5")
"""Files that often hold something other than a scan."""
EBSD_SUFFIXES = (*TEXT_SUFFIXES, *HDF5_SUFFIXES, ".cpr", ".crc", ".osc")
SCAN_SUFFIXES = (*EBSD_SUFFIXES, *IMAGE_SUFFIXES)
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
    folders, links = [str(folder)], [folder.resolve()]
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
                if entry.is_dir():
                    if entry.path not in leave_out and _is_entered(entry, links):
                        folders.append(entry.path)
                elif entry.name.lower().endswith(endings) and entry.is_file():
                    yield entry
            except OSError:  # gone since it was listed
                continue


def _is_entered(entry: os.DirEntry[str], links: list[Path]) -> bool:
    if entry.name.lower() in SYSTEM_FOLDERS:
        return False
    if not entry.is_symlink():
        return True
    target = Path(os.path.realpath(entry.path))
    if any(target.is_relative_to(seen) or seen.is_relative_to(target) for seen in links):
        return False
    links.append(target)
    return True


def is_scan(path: Path) -> bool:
    """Hidden files and Office's lock files are not scans, whatever their extension."""
    return path.suffix.lower() in SCAN_SUFFIXES and not path.name.startswith((".", "~$"))


def main_file(path: Path) -> Path:
    """The file that stands for a scan: a .crc's .cpr, once that is there."""
    return (sibling(path, ".cpr") if path.suffix.lower() == ".crc" else None) or path


def companions(path: Path) -> list[Path]:
    """The other existing files that a scan's result depends on."""
    suffix = path.suffix.lower()
    if suffix in IMAGE_SUFFIXES:
        return [sidecar for sidecar in sidecar_paths(path) if sidecar.is_file()]
    other = sibling(path, ".crc" if suffix == ".cpr" else ".cpr") if suffix in (".cpr", ".crc") else None
    return [other] if other else []


def sibling(path: Path, suffix: str) -> Path | None:
    """The file of the same name but for its suffix, in any letter case."""
    for likely in (path.with_suffix(suffix), path.with_suffix(suffix.upper())):
        if likely.is_file():
            return likely
    pattern = "".join(f"[{letter}{letter.upper()}]" for letter in suffix[1:])
    others = sorted(path.parent.glob(f"*.{pattern}"))
    return next((other for other in others if other.stem.casefold() == path.stem.casefold()), None)
